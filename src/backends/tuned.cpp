// Our radix-2 butterflies in registers and shared memory. The planner chooses among the kernels of src/kernels.
#include "backends/backends.hpp"
#include "cuda/memory_space.hpp"
#include "planner/real_plan.hpp"
#include "planner/route_plan.hpp"
#include "workloads/convolution/plan.hpp"

namespace cufft_bench {
namespace {

std::unique_ptr<Plan> plan_transform(const Problem& problem, Features features) {
  return problem.half_spectrum() ? plan_real(problem, features) : plan_best_route(problem, features);
}

FilterOperand operand_for(const Problem& problem, const ConvolutionFilter& filter) {
  const auto transforms = [](const Problem& single) { return plan_transform(single, Features::all); };
  return {filter_spectrum(transforms, memory_of(DeviceKind::cuda), problem, filter),
          problem.input_bytes() / problem.batch, filter.overlap_save ? static_cast<int>(filter.taps.size()) - 1 : 0};
}

Backend tuned_with(std::string_view name, Features features) {
  const PlanMaker transforms = [features](const Problem& problem) { return plan_transform(problem, features); };
  const auto convolve = [=](const Problem& problem, const ConvolutionFilter& filter) {
    if (routes_for(problem, current_card_limits(features)).empty()) {
      return plan_convolution_pipeline(transforms, DeviceKind::cuda, problem, filter);
    }
    return plan_best_route(problem, features, operand_for(problem, filter));
  };
  return {.name = name,
          .runs_by_default = features == Features::all,
          .plan = transforms,
          .families = {"C2C", "C2C_2D", "R2C", "C2R", "Convolve", "Filter2D"},
          .convolve = convolve};
}

}  // namespace

Backend tuned_backend_along(const Route& route, std::string_view name) {
  Backend backend = tuned_with(name, Features::all);
  backend.plan = [route](const Problem& problem) { return plan_route(problem, route); };
  backend.convolve = [route](const Problem& problem, const ConvolutionFilter& filter) {
    return plan_route(problem, route, operand_for(problem, filter));
  };
  return backend;
}

// With `tuned_plain`, a new card tests and times what an old one runs.
std::vector<Backend> tuned_backends() {
  return {tuned_with("tuned", Features::all), tuned_with("tuned_plain", Features::plain)};
}

}  // namespace cufft_bench
