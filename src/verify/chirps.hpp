// The weights of a transform's checksum: the DFT of a chirp is a chirp.
#pragma once

#include "fftmath/roots.hpp"
#include "verify/checksum.hpp"

namespace cufft_bench {

class Chirps {
 public:
  explicit Chirps(const Problem& problem) : shape_(problem.signal_shape()), sign_(problem.inverse() ? 1 : -1) {
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t length = shape_.axes.at(axis);
      if (length == 1) continue;
      gauss_sum_ =
          gauss_sum_ * (std::sqrt(static_cast<double>(length)) * phase(length - slope(axis) * slope(axis), 8 * length));
    }
  }

  [[nodiscard]] double gain() const { return static_cast<double>(shape_.points()); }

  [[nodiscard]] HOST_DEVICE ChecksumWeights at(const Position& position) const {
    ChecksumWeights weights{{1, 0}, gauss_sum_};
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (position[axis] == 0) continue;
      const __int128_t k = position[axis];
      weights.output = weights.output * phase(k * (k + slope(axis)), 2 * shape_.axes[axis]);
      weights.input = weights.input * phase(-k * (k + sign_ * slope(axis)), 2 * shape_.axes[axis]);
    }
    return weights;
  }

 private:
  // A chirp is periodic when its slope has the length's parity. A slope near 0 would hide a reversal, and the same
  // slope on two axes a transposition.
  [[nodiscard]] HOST_DEVICE std::int64_t slope(int axis) const { return 18 - 4 * axis + shape_.axes[axis] % 2; }

  Shape shape_;
  std::int64_t sign_;
  Complex<double> gauss_sum_{1, 0};
};

}  // namespace cufft_bench
