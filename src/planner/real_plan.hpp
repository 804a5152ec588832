// R2C and C2R with the tuned kernels.
#pragma once

#include "planner/route_plan.hpp"

namespace cufft_bench {

// One kernel where there is one for the length. Otherwise the complex route of half the length, and a launch more.
std::unique_ptr<Plan> plan_real(const Problem& problem, Features features);

}  // namespace cufft_bench
