// The mask that the benchmark filters with, and the weights of its checksum.
#pragma once

#include <algorithm>
#include <numbers>

#include "fftmath/roots.hpp"
#include "verify/checksum.hpp"
#include "workloads/filter/plan.hpp"

namespace cufft_bench {

constexpr Mask benchmark_mask(const Shape& shape) {
  return {static_cast<double>(std::min(shape.height(), shape.width())) / 4};
}

// A low pass keeps a plane wave just inside its radius, and removes one just outside.
class PlaneWaves {
 public:
  explicit PlaneWaves(const Problem& problem)
      : shape_(problem.shape),
        last_kept_(static_cast<std::int64_t>(benchmark_mask(shape_).radius / std::numbers::sqrt2)) {}

  [[nodiscard]] static double gain() { return 2; }

  [[nodiscard]] HOST_DEVICE ChecksumWeights at(const Position& position) const {
    const auto wave = [&](std::int64_t down, std::int64_t across) {
      return phase(down * position[1], shape_.height()) * phase(across * position[2], shape_.width());
    };
    const Complex<double> kept = wave(last_kept_, last_kept_);
    return {shape_.points() == 1 ? kept : kept + wave(last_kept_ + 1, -last_kept_ - 1), kept};
  }

 private:
  Shape shape_;
  std::int64_t last_kept_;
};

}  // namespace cufft_bench
