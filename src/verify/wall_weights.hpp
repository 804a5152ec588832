// The weights of a cosine or sine transform's checksum. The output's are a wave, so the input's are geometric sums.
#pragma once

#include "core/walls.hpp"
#include "fftmath/roots.hpp"
#include "verify/checksum.hpp"

namespace cufft_bench {

class WallWeights {
 public:
  explicit WallWeights(const Problem& problem) : shape_(problem.signal_shape()), walls_(problem.kind) {}

  [[nodiscard]] double gain() const {
    double gain = 1;
    for (int axis = 3 - shape_.rank; axis < 3; ++axis)
      gain *= 2 * static_cast<double>(walls_.intervals(shape_.axes.at(axis)));
    return gain;
  }

  [[nodiscard]] HOST_DEVICE ChecksumWeights at(const Position& position) const {
    ChecksumWeights weights{{1, 0}, {1, 0}};
    for (int axis = 3 - shape_.rank; axis < 3; ++axis) {
      const std::int64_t length = shape_.axes[axis];
      const std::int64_t intervals = walls_.intervals(length);
      // In quarters. An odd number is no point's place, so no sum divides by 0. Each axis has its own.
      const std::int64_t wave = 2 * (intervals * (9 + 4 * axis) / 23) + 1;
      const std::int64_t place = 4 * position[axis] + 2 * walls_.input_halves();
      const Complex<double> above = sum_of_wave(wave + place, length);
      const Complex<double> below = sum_of_wave(wave - place, length);
      const double weight = place == 0 || place == 4 * intervals ? 0.5 : 1;
      weights.input = weights.input * (weight * (walls_.sines ? times_minus_i(above - below) : above + below));
      weights.output =
          weights.output * phase(__int128_t{wave} * (2 * position[axis] + walls_.output_halves()), 16 * intervals);
    }
    return weights;
  }

 private:
  // Of exp(i pi place quarters / (4 intervals)), over the output's places.
  [[nodiscard]] HOST_DEVICE Complex<double> sum_of_wave(std::int64_t quarters, std::int64_t length) const {
    const std::int64_t turn = 16 * walls_.intervals(length);
    const double size = phase(__int128_t{quarters} * length, turn).im / phase(quarters, turn).im;
    return size * phase(__int128_t{quarters} * (walls_.output_halves() + length - 1), turn);
  }

  Shape shape_;
  Walls walls_;
};

}  // namespace cufft_bench
