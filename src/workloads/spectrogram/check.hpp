// A check of every frame with no transform: a power spectrum's cosine sum is the frame's circular autocorrelation.
#pragma once

#include <numeric>

#include "verify/checksum.hpp"
#include "workloads/spectrogram/plan.hpp"

namespace cufft_bench {

// It takes a lag and twice that lag, as a complex number's two parts, so that no bin has a weight near 0 in both.
class Autocorrelation {
 public:
  struct Weights {
    Complex<double> output;
    Complex<double> input;  // the window at the point, times the window a lag later
  };

  Autocorrelation(const Problem& problem, double tolerance)
      : input_(problem),
        length_(problem.length()),
        lag_(length_ * 3 / 8),
        // Each stored bin counts twice, with the same error.
        bound_(2 * tolerance * tolerance) {
    // Then no two bins have the same weight.
    while (std::gcd(lag_, length_) != 1) ++lag_;
  }

  [[nodiscard]] HOST_DEVICE Weights weights(const Position& at) const {
    const double own = static_cast<double>(length_) * hann(at[2], length_);
    const std::int64_t turn = at[2] * lag_ % length_;
    return {{phase(turn, length_).re, phase(2 * turn % length_, length_).re},
            {own * hann(later(at, 1), length_), own * hann(later(at, 2), length_)}};
  }

  [[nodiscard]] HOST_DEVICE CheckSums term(const Weights& weights, const Output& output, std::int64_t signal,
                                           const Position& at) const {
    const double power = output.at(signal, at).re;
    const Complex<double> lagged{weights.input.re * input_.at(signal, {0, 0, later(at, 1)}).re,
                                 weights.input.im * input_.at(signal, {0, 0, later(at, 2)}).re};
    return {power * weights.output - input_.at(signal, at).re * lagged, power * power};
  }

  // False for NaN and infinity.
  [[nodiscard]] HOST_DEVICE bool passes(const CheckSums& sums) const {
    return squared_modulus(sums.mismatch) - bound_ * sums.energy <= 0;
  }

 private:
  [[nodiscard]] HOST_DEVICE std::int64_t later(const Position& at, int lags) const {
    return (at[2] + lags * lag_) % length_;
  }

  Input input_;
  std::int64_t length_;
  std::int64_t lag_;
  double bound_;
};

}  // namespace cufft_bench
