// `tuned` without the features of newer cards, so that a new card can test and time what an old one runs.
#include "planner/route_plan.hpp"

namespace cufft_bench {

Backend tuned_plain_backend() {
  return {.name = "tuned_plain", .runs_by_default = false, .plan = [](const Problem& problem) {
            return plan_best_route(problem, Features::plain);
          }};
}

}  // namespace cufft_bench
