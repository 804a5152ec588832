// Lists of sizes: as people type them, and by name.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "core/problem.hpp"

namespace cufft_bench {

// "2048, 2^8..2^10, 64x32, 64x64..256x256", in the order given, each once. Throws UsageError.
std::vector<Shape> parse_sizes(std::string_view text);

enum class NamedSweep : std::uint8_t { powers, smooth, awkward, images, quick, applications };

constexpr std::array<std::string_view, 6> words_for(NamedSweep /*tag*/) {
  return {"powers", "smooth", "awkward", "images", "quick", "applications"};
}

// `applications` has none: it lists whole cases.
std::vector<Shape> sizes_of(NamedSweep sweep);

}  // namespace cufft_bench
