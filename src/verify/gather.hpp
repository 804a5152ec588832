// Reads scattered points of an output on either device.
#pragma once

#include <span>
#include <vector>

#include "verify/truth.hpp"

namespace cufft_bench {

// The points with those numbers, as in Reference. It waits for the stream.
std::vector<Complex<double>> gather(const Problem& problem, const void* output, std::span<const std::int64_t> indices,
                                    Queue queue);

}  // namespace cufft_bench
