#include "kernels/kernel.hpp"

#include <fmt/format.h>

namespace cufft_bench {

std::string describe(const Kernel& kernel) {
  const std::string lengths = kernel.second_length == 1
                                  ? fmt::format("{}", kernel.length)
                                  : fmt::format("{}*{}", kernel.length / kernel.second_length, kernel.second_length);
  return fmt::format("{} {}x{}/{}e{}", word(kernel.family), lengths, kernel.columns, kernel.tile_points,
                     kernel.tile_points / kernel.threads);
}

const std::vector<Kernel>& tuned_kernels() {
  static const std::vector<Kernel> all = [] {
    std::vector<Kernel> kernels;
    for (const auto& family : {row_kernels(), pass_kernels(), cluster_kernels(), fused_kernels(), image_kernels(),
                               real_kernels(), convolve_kernels()}) {
      kernels.insert(kernels.end(), family.begin(), family.end());
    }
    return kernels;
  }();
  return all;
}

}  // namespace cufft_bench
