// Our radix-2 butterflies in registers and shared memory. The planner chooses among the kernels of src/kernels.
#include "planner/route_plan.hpp"

namespace cufft_bench {

Backend tuned_backend() {
  return {.name = "tuned", .plan = [](const Problem& problem) { return plan_best_route(problem, Features::all); }};
}

}  // namespace cufft_bench
