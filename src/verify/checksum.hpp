// Checks of one whole signal in a single pass, with no transform: the output under one set of weights must sum to
// the input under another. Every weight has a phase that depends on its position, so a value that is wrong, missing
// or misplaced moves the sum, while rounding errors add up like noise.
#pragma once

#include <cstdint>

#include "verify/input.hpp"

namespace cufft_bench {

struct CheckSums {
  Complex<double> mismatch;
  double energy;
};

HOST_DEVICE CheckSums operator+(const CheckSums& a, const CheckSums& b) {
  return {a.mismatch + b.mismatch, a.energy + b.energy};
}

struct ChecksumWeights {
  Complex<double> output;
  Complex<double> input;
};

// A Weighting has at(position), and gain(): the weighted output's energy over the input's.
template <class Weighting>
class Checksum {
 public:
  using Weights = ChecksumWeights;

  // `tolerance` bounds the mismatch, which is on the scale of the signal's relative L2 error.
  Checksum(const Problem& problem, double tolerance)
      : input_(problem), weighting_(problem), bound_(tolerance * tolerance * weighting_.gain()) {}

  [[nodiscard]] HOST_DEVICE Weights weights(const Position& at) const { return weighting_.at(at); }

  [[nodiscard]] HOST_DEVICE CheckSums term(const Weights& weights, const Output& output, std::int64_t signal,
                                           const Position& at) const {
    const Complex<double> input = input_.at(signal, at);
    return {weights.output * output.at(signal, at) - weights.input * input, squared_modulus(input)};
  }

  // False for NaN.
  [[nodiscard]] HOST_DEVICE bool passes(const CheckSums& sums) const {
    return squared_modulus(sums.mismatch) <= bound_ * sums.energy;
  }

 private:
  Input input_;
  Weighting weighting_;
  double bound_;
};

}  // namespace cufft_bench
