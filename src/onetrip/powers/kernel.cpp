#include "onetrip/powers/kernel.hpp"

#include <array>

#include "onetrip/failure.hpp"

namespace onetrip::powers {

std::string describe(const Kernel& kernel) {
  const std::string lengths = kernel.second_length == 1
                                  ? text_of(kernel.length)
                                  : text_of(kernel.length / kernel.second_length, '*', kernel.second_length);
  constexpr std::array designs{"rows", "pass", "cluster", "fused", "image", "real", "convolve"};
  return text_of(designs.at(static_cast<int>(kernel.design)), ' ', lengths, 'x', kernel.columns, '/',
                 kernel.tile_points, 'e', kernel.tile_points / kernel.threads);
}

const std::vector<Kernel>& built_kernels() {
  static const std::vector<Kernel> all = [] {
    std::vector<Kernel> kernels;
    for (const auto& design : {row_kernels(), pass_kernels(), cluster_kernels(), fused_kernels(), image_kernels(),
                               real_kernels(), convolve_kernels()}) {
      kernels.insert(kernels.end(), design.begin(), design.end());
    }
    return kernels;
  }();
  return all;
}

}  // namespace onetrip::powers
