// The filter that the benchmark convolves with, and the convolution by its definition.
#pragma once

#include "verify/direct_check.hpp"

namespace cufft_bench {

struct Tap {
  std::int64_t delay;
  Complex<double> weight;
};

// Taps at random delays have a spectrum as dense as any, and so few of them let every output be checked directly.
using BenchmarkTaps = std::array<Tap, 8>;

inline BenchmarkTaps benchmark_taps(std::int64_t length) {
  BenchmarkTaps taps{};
  for (int number = 0; number < std::ssize(taps); ++number) {
    taps.at(number) = {static_cast<std::int64_t>(random_bits(~number) % length),
                       complex_cast<double>(noise_point<float>(-100 - number))};
  }
  return taps;
}

class DirectConvolution {
 public:
  explicit DirectConvolution(const Problem& problem)
      : input_(problem), length_(problem.length()), taps_(benchmark_taps(length_)) {}

  template <class Wide>
  [[nodiscard]] HOST_DEVICE Complex<Wide> at(std::int64_t signal, const Position& position) const {
    Complex<Wide> sum{};
    for (const Tap& tap : taps_) {
      const std::int64_t earlier = position[2] - tap.delay + (position[2] < tap.delay ? length_ : 0);
      sum = sum + complex_cast<Wide>(tap.weight) * complex_cast<Wide>(input_.at(signal, {0, 0, earlier}));
    }
    return sum;
  }

 private:
  Input input_;
  std::int64_t length_;
  BenchmarkTaps taps_;
};

}  // namespace cufft_bench
