// Netpbm's grey images: plain (P2) and raw (P5).
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cufft_bench {

inline constexpr std::int64_t max_pixels = std::int64_t{1} << 28;
inline constexpr std::size_t max_pgm_bytes = std::size_t{2} << 30;

struct GreyImage {
  std::int64_t height = 0;
  std::int64_t width = 0;
  int maxval = 255;
  std::vector<std::uint16_t> pixels;  // row by row

  bool operator==(const GreyImage&) const = default;
};

// Throws UsageError with `file`, the cause, and in text the line. The file must hold exactly one image.
GreyImage parse_pgm(std::string_view bytes, std::string_view file);

// As P5.
std::string format_pgm(const GreyImage& image);

}  // namespace cufft_bench
