// The Driver API in place of the runtime: `radix2`'s kernels from a PTX module, and `cufft`'s convolution.
#include "backends/backends.hpp"
#include "core/files.hpp"
#include "textbook/driver_machine.hpp"
#include "textbook/textbook_plan.hpp"
#include "workloads/convolution/plan.hpp"

namespace cufft_bench {
namespace {

constexpr std::size_t max_ptx_bytes = 64 << 20;

Backend backend_with(const std::shared_ptr<const Ptx>& ptx) {
  const auto machine_for = [ptx](const Problem& problem) {
    using enum TextbookKernel;
    const auto needed = problem.kind == Kind::convolve ? std::vector{multiply}
                        : problem.shape.rank == 1      ? std::vector{bit_reversal, butterfly}
                                                       : std::vector{bit_reversal, butterfly, transpose};
    return make_driver_machine(*ptx, problem.precision, needed);
  };
  return {.name = "driver",
          .runs_by_default = false,
          .plan = [=](const Problem& problem) { return plan_textbook(problem, machine_for(problem)); },
          .families = textbook_families(),
          .convolve =
              [=](const Problem& problem, const ConvolutionFilter& filter) {
                return plan_convolution_pipeline(cufft_backends().front().plan, machine_for(problem), problem, filter);
              },
          .check_user_files = machine_for};
}

}  // namespace

Backend driver_backend_from(const std::filesystem::path& ptx_file) {
  return backend_with(std::make_shared<Ptx>(Ptx{ptx_file.string(), read_text(ptx_file, max_ptx_bytes)}));
}

std::vector<Backend> driver_backends() {
  Backend ours = backend_with(std::make_shared<Ptx>(embedded_ptx()));
  ours.check_user_files = nullptr;
  return {ours};
}

}  // namespace cufft_bench
