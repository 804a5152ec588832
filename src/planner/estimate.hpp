// A model of a launch's time. It only ranks routes: no figure that is reported comes from it.
#pragma once

#include "planner/routes.hpp"

namespace cufft_bench {

int blocks_per_sm(const Kernel& kernel, const CardLimits& card);

double estimate_microseconds(const Kernel& kernel, const Problem& problem, const CardLimits& card);

}  // namespace cufft_bench
