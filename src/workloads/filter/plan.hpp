// Filter2D: the 2-D transform of each complex image, a round mask, and the normalised inverse.
#pragma once

#include "core/backend.hpp"

namespace cufft_bench {

// A low pass keeps the bins within `radius` of frequency 0, edge included. A high pass keeps the others.
struct Mask {
  double radius = 0;
  bool high_pass = false;

  [[nodiscard]] constexpr bool keeps(const Shape& shape, const Position& bin) const {
    const auto y = static_cast<double>(2 * bin[1] > shape.height() ? shape.height() - bin[1] : bin[1]);
    const auto x = static_cast<double>(2 * bin[2] > shape.width() ? shape.width() - bin[2] : bin[2]);
    return (x * x + y * y <= radius * radius) != high_pass;
  }
};

Fusion filter_fusion(const Problem& problem, Mask mask);

std::unique_ptr<Plan> plan_image_filter(const Backend& backend, const Problem& problem, Mask mask);

}  // namespace cufft_bench
