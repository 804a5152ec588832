// The textbook radix-2 algorithm of src/textbook: on the GPU through the runtime API, and on the CPU.
#include "textbook/textbook_plan.hpp"

namespace cufft_bench {

std::vector<Backend> radix2_backends() {
  const auto on = [](DeviceKind device) {
    return Backend{
        .name = "radix2",
        .device = device,
        .plan = [device](
                    const Problem& problem) { return plan_textbook(problem, make_machine(device, problem.precision)); },
        .families = textbook_families()};
  };
  return {on(DeviceKind::cuda), on(DeviceKind::cpu)};
}

}  // namespace cufft_bench
