// A check of one whole signal in a single pass, with no transform.
//
// The DFT of a chirp is a chirp. So the output weighted by one chirp must sum to the input weighted by another.
// Every weight has modulus 1 and a phase that depends on its position, so a value that is wrong, missing or
// misplaced moves the sum, while rounding errors add up like noise.
#pragma once

#include <cstdint>

#include "core/problem.hpp"
#include "fftmath/roots.hpp"
#include "measure/input.hpp"

namespace cufft_bench {

struct ChecksumSums {
  Complex<double> mismatch;
  double input_energy;
};

HOST_DEVICE ChecksumSums operator+(const ChecksumSums& a, const ChecksumSums& b) {
  return {a.mismatch + b.mismatch, a.input_energy + b.input_energy};
}

class Checksum {
 public:
  struct Weights {
    Complex<double> output;
    Complex<double> input;
  };

  // `tolerance` bounds the mismatch, which is on the scale of the signal's relative L2 error.
  Checksum(const Problem& problem, double tolerance)
      : length_(problem.length),
        // The chirp is periodic when the slope has the length's parity. A slope near 0 would hide a reversal.
        slope_(10 + problem.length % 2),
        sign_(problem.inverse() ? 1 : -1),
        tolerance_(tolerance),
        gauss_sum_(Complex<double>{std::sqrt(static_cast<double>(length_)), 0} *
                   phase(length_ - slope_ * slope_, 8 * length_)) {}

  [[nodiscard]] HOST_DEVICE Weights weights(std::int64_t position) const {
    const Wide k = position;
    return {phase(k * (k + slope_), 2 * length_), gauss_sum_ * phase(-k * (k + sign_ * slope_), 2 * length_)};
  }

  // The share of the point at `index` in the batch.
  template <class Real>
  HOST_DEVICE static ChecksumSums term(const Weights& weights, const Complex<Real>* output, std::int64_t index) {
    const auto input = complex_cast<double>(input_point<Real>(index));
    return {weights.output * complex_cast<double>(output[index]) - weights.input * input, squared_modulus(input)};
  }

  // False for NaN.
  [[nodiscard]] HOST_DEVICE bool passes(const ChecksumSums& sums) const {
    return squared_modulus(sums.mismatch) <= tolerance_ * tolerance_ * static_cast<double>(length_) * sums.input_energy;
  }

 private:
  using Wide = __int128_t;

  // exp(2 pi i numerator / denominator). Reducing in integers keeps it exact at any length.
  HOST_DEVICE static Complex<double> phase(Wide numerator, std::int64_t denominator) {
    auto part = static_cast<std::int64_t>(numerator % denominator);
    if (part < 0) part += denominator;
    const bool upper = 2 * part > denominator;
    const auto w = root<2>(static_cast<double>(upper ? denominator - part : part) / static_cast<double>(denominator));
    return {w.re, upper ? w.im : -w.im};
  }

  std::int64_t length_;
  std::int64_t slope_;
  std::int64_t sign_;
  double tolerance_;
  Complex<double> gauss_sum_;
};

}  // namespace cufft_bench
