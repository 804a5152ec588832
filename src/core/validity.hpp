// The problems that mean something, whether or not a back end offers them.
#pragma once

#include <cstdint>

#include "core/problem.hpp"

namespace cufft_bench {

// Of one case's data. Far above any device, and low enough that no byte count derived from it overflows.
inline constexpr std::int64_t max_input_bytes = std::int64_t{1} << 56;

// Within that limit, with rows that fit their pitch, and an output that does not overlap itself.
bool is_valid(const Problem& problem);

// Throws UsageError with the cause.
void require_valid(const Problem& problem);

}  // namespace cufft_bench
