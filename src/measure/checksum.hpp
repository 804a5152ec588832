// Checks of one whole signal in a single pass, with no transform: the output under one set of weights must sum to
// the input under another. Every weight has a phase that depends on its position, so a value that is wrong, missing
// or misplaced moves the sum, while rounding errors add up like noise.
#pragma once

#include <cstdint>

#include "measure/input.hpp"
#include "workloads/cases.hpp"

namespace cufft_bench {

struct CheckSums {
  Complex<double> mismatch;
  double energy;
};

HOST_DEVICE CheckSums operator+(const CheckSums& a, const CheckSums& b) {
  return {a.mismatch + b.mismatch, a.energy + b.energy};
}

class Checksum {
 public:
  struct Weights {
    Complex<double> output;
    Complex<double> input;
  };

  // `tolerance` bounds the mismatch, which is on the scale of the signal's relative L2 error.
  Checksum(const Problem& problem, double tolerance)
      : input_(problem),
        shape_(problem.signal_shape()),
        filters_(problem.kind == Kind::filter),
        sign_(problem.inverse() ? 1 : -1),
        bound_(tolerance * tolerance * (filters_ ? 2 : static_cast<double>(problem.length()))),
        last_kept_(static_cast<std::int64_t>(benchmark_mask(shape_).radius / std::numbers::sqrt2)) {
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t length = shape_.axes.at(axis);
      if (length == 1) continue;
      gauss_sum_ =
          gauss_sum_ * (std::sqrt(static_cast<double>(length)) * phase(length - slope(axis) * slope(axis), 8 * length));
    }
  }

  [[nodiscard]] HOST_DEVICE Weights weights(const Position& at) const { return filters_ ? waves(at) : chirps(at); }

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
  // A chirp is periodic when its slope has the length's parity. A slope near 0 would hide a reversal, and the same
  // slope on two axes a transposition.
  [[nodiscard]] HOST_DEVICE std::int64_t slope(int axis) const { return 18 - 4 * axis + shape_.axes[axis] % 2; }

  // The DFT of a chirp is a chirp.
  [[nodiscard]] HOST_DEVICE Weights chirps(const Position& at) const {
    Weights weights{{1, 0}, gauss_sum_};
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (at[axis] == 0) continue;
      const __int128_t k = at[axis];
      weights.output = weights.output * phase(k * (k + slope(axis)), 2 * shape_.axes[axis]);
      weights.input = weights.input * phase(-k * (k + sign_ * slope(axis)), 2 * shape_.axes[axis]);
    }
    return weights;
  }

  // A low pass keeps a plane wave just inside its radius, and removes one just outside.
  [[nodiscard]] HOST_DEVICE Weights waves(const Position& at) const {
    const auto wave = [&](std::int64_t down, std::int64_t across) {
      return phase(down * at[1], shape_.height()) * phase(across * at[2], shape_.width());
    };
    const Complex<double> kept = wave(last_kept_, last_kept_);
    return {shape_.points() == 1 ? kept : kept + wave(last_kept_ + 1, -last_kept_ - 1), kept};
  }

  Input input_;
  Shape shape_;
  bool filters_;
  std::int64_t sign_;
  double bound_;
  std::int64_t last_kept_;
  Complex<double> gauss_sum_{1, 0};
};

}  // namespace cufft_bench
