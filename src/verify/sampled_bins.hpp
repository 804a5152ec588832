// Some bins of a transform that is too large to be done whole on the host.
#pragma once

#include "verify/reference.hpp"

namespace cufft_bench {

void add_sampled_bins(const Problem& problem, std::int64_t signal, Reference& reference);

}  // namespace cufft_bench
