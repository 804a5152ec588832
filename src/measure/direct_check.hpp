// The check of a workload whose every output point has a cheap formula: Convolve, Poisson2D and Shift2D.
#pragma once

#include "measure/checksum.hpp"

namespace cufft_bench {

class DirectCheck {
 public:
  struct Weights {};

  static constexpr bool serves(Kind kind) {
    return kind == Kind::convolve || kind == Kind::poisson || kind == Kind::shift;
  }

  // `tolerance` bounds each signal's relative L2 error.
  DirectCheck(const Problem& problem, double tolerance)
      : input_(problem), shape_(problem.shape), kind_(problem.kind), bound_(tolerance * tolerance) {
    for (int number = 0; number < benchmark_taps; ++number) taps_.at(number) = benchmark_tap(number, problem.length());
  }

  template <class Wide>
  [[nodiscard]] HOST_DEVICE Complex<Wide> expected(std::int64_t signal, const Position& at) const {
    if (kind_ == Kind::poisson) return {input_.solution().u(signal, at[1], at[2]), 0};
    const auto earlier = [&](std::int64_t down, std::int64_t across) {
      return complex_cast<Wide>(input_.at(signal, {0, at[1] - down + (at[1] < down ? shape_.height() : 0),
                                                   at[2] - across + (at[2] < across ? shape_.width() : 0)}));
    };
    if (kind_ == Kind::shift) return earlier(1, 1);
    Complex<Wide> sum{};
    for (const Tap& tap : taps_) sum = sum + complex_cast<Wide>(tap.weight) * earlier(0, tap.delay);
    return sum;
  }

  [[nodiscard]] HOST_DEVICE Weights weights(const Position& /*at*/) const { return {}; }

  [[nodiscard]] HOST_DEVICE CheckSums term(Weights /*none*/, const Output& output, std::int64_t signal,
                                           const Position& at) const {
    const Complex<double> value = expected<double>(signal, at);
    return {{squared_modulus(output.at(signal, at) - value), 0}, squared_modulus(value)};
  }

  // False for NaN.
  [[nodiscard]] HOST_DEVICE bool passes(const CheckSums& sums) const {
    return sums.mismatch.re <= bound_ * sums.energy;
  }

 private:
  Input input_;
  Shape shape_;
  Kind kind_;
  double bound_;
  std::array<Tap, benchmark_taps> taps_{};
};

// Calls `visit` with the problem's check of every signal.
template <class Visitor>
auto with_check(const Problem& problem, double tolerance, const Visitor& visit) {
  return DirectCheck::serves(problem.kind) ? visit(DirectCheck(problem, tolerance))
                                           : visit(Checksum(problem, tolerance));
}

}  // namespace cufft_bench
