// The workloads are linear, so they run on values near 1, where no step leaves the precision's range.
#pragma once

#include <span>
#include <string_view>

#include "core/problem.hpp"

namespace cufft_bench {

// Divides by a power of two, which is exact, and returns its exponent.
int scale_to_one(std::span<double> values);

// Multiplies by 2^exponent. Throws if the largest value then overflows `precision`, and throws UsageError with `place`
// if it is too small to keep its digits.
void scale_back(std::span<double> values, int exponent, Precision precision, std::string_view place);

}  // namespace cufft_bench
