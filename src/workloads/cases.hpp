// The workloads with the fixed filter and mask that the benchmark gives them.
#pragma once

#include <algorithm>

#include "fftmath/noise.hpp"
#include "workloads/image_filter.hpp"

namespace cufft_bench {

// Taps at random delays have a spectrum as dense as any, and so few of them let every output be checked directly.
inline constexpr int benchmark_taps = 8;

struct Tap {
  std::int64_t delay;
  Complex<double> weight;
};

constexpr Tap benchmark_tap(int number, std::int64_t length) {
  return {static_cast<std::int64_t>(random_bits(~number) % length),
          complex_cast<double>(noise_point<float>(-100 - number))};
}

constexpr Mask benchmark_mask(const Shape& shape) {
  return {static_cast<double>(std::min(shape.height(), shape.width())) / 4};
}

// The plan of a case of any family that the back end offers.
std::unique_ptr<Plan> plan_case(const Backend& backend, const Problem& problem);

}  // namespace cufft_bench
