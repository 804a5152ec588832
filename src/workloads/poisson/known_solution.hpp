// An exact solution of the discrete Poisson problem, and its right-hand side.
//
// It is two sine modes plus noise. Noise alone would bury f's low modes under its rounding, and sines alone would
// leave the solver's high modes untested.
#pragma once

#include <algorithm>

#include "fftmath/noise.hpp"
#include "fftmath/roots.hpp"
#include "workloads/poisson/plan.hpp"

namespace cufft_bench {

class KnownSolution {
 public:
  explicit KnownSolution(const Shape& grid)
      : grid_(grid),
        down_(std::max<std::int64_t>(grid.height() - 1, 1)),
        across_(std::max<std::int64_t>(grid.width() - 1, 1)) {
    const auto finest = static_cast<double>(std::max(down_, across_));
    noise_size_ = std::sqrt(static_cast<double>(down_ * across_)) / (finest * finest);
    for (int mode = 0; mode < modes; ++mode) {
      eigenvalues_.at(mode) = stencil_eigenvalue(1 + mode, down_) + stencil_eigenvalue(1 + 2 * mode, across_);
    }
  }

  [[nodiscard]] HOST_DEVICE double u(std::int64_t signal, std::int64_t y, std::int64_t x) const {
    double sum = noise(signal, y, x);
    for (int mode = 0; mode < modes; ++mode) sum += sine(signal, mode, y, x);
    return sum;
  }

  [[nodiscard]] HOST_DEVICE double f(std::int64_t signal, std::int64_t y, std::int64_t x) const {
    // A solver must ignore these.
    if (on_border(y, x)) return 1;
    const double twice = 2 * noise(signal, y, x);
    double sum = (twice - noise(signal, y - 1, x) - noise(signal, y + 1, x)) * static_cast<double>(down_ * down_) +
                 (twice - noise(signal, y, x - 1) - noise(signal, y, x + 1)) * static_cast<double>(across_ * across_);
    for (int mode = 0; mode < modes; ++mode) sum += eigenvalues_[mode] * sine(signal, mode, y, x);
    return sum;
  }

 private:
  static constexpr int modes = 2;

  [[nodiscard]] HOST_DEVICE bool on_border(std::int64_t y, std::int64_t x) const {
    return y == 0 || x == 0 || y == down_ || x == across_;
  }

  [[nodiscard]] HOST_DEVICE double noise(std::int64_t signal, std::int64_t y, std::int64_t x) const {
    return on_border(y, x) ? 0 : noise_size_ * noise_point<double>(grid_.index({signal, y, x})).re;
  }

  // Each grid of the batch has its own amplitudes.
  [[nodiscard]] HOST_DEVICE double sine(std::int64_t signal, int mode, std::int64_t y, std::int64_t x) const {
    return (2 + noise_point<double>(modes * signal + mode).im) * phase((1 + mode) * y, 2 * down_).im *
           phase((1 + 2 * mode) * x, 2 * across_).im;
  }

  Shape grid_;
  std::int64_t down_;  // intervals
  std::int64_t across_;
  double noise_size_;
  std::array<double, modes> eigenvalues_{};
};

}  // namespace cufft_bench
