#include "timing/first_use.hpp"

#include "core/stopwatch.hpp"
#include "timing/buffers.hpp"
#include "workloads/workload.hpp"

namespace cufft_bench {

FirstUse time_first_use(Device& device, const Backend& backend, const Problem& problem) {
  Buffers buffers(device, problem, 1);
  buffers.restore();
  const auto seconds_of = [&](const auto& step) {
    device.synchronize();
    const Stopwatch stopwatch;
    step();
    device.synchronize();
    return stopwatch.seconds();
  };

  FirstUse times;
  std::unique_ptr<Plan> plan;
  const auto make_plan = [&] { plan = plan_case(backend, problem); };
  times.first_plan_seconds = seconds_of(make_plan);
  plan->stage(buffers.input(0), buffers.output(0));
  times.first_execution_seconds =
      seconds_of([&] { plan->execute(buffers.input(0), buffers.output(0), device.stream()); });
  plan.reset();
  times.later_plan_seconds = seconds_of(make_plan);
  return times;
}

}  // namespace cufft_bench
