// The cosine and sine transforms, as FFTW defines them. Their points lie between two walls, at 0 and at `intervals`:
//
//   output[k] = 2 sum of weight input[n] cos(pi place(k) place(n) / intervals), or the same with sin
//
// The weight is 1/2 for a point on a wall, and otherwise 1.
#pragma once

#include <cstdint>

#include "core/kind.hpp"

namespace cufft_bench {

struct Walls {
  bool sines;
  int type;

  explicit constexpr Walls(Kind kind)
      : sines(kind >= Kind::dst1), type((static_cast<int>(kind) - static_cast<int>(Kind::dct1)) % 4 + 1) {}

  [[nodiscard]] constexpr std::int64_t intervals(std::int64_t length) const {
    return type != 1 ? length : sines ? length + 1 : length - 1;
  }
  // Twice the place of each side's first point.
  [[nodiscard]] constexpr int input_halves() const { return type % 2 == 0 ? 1 : sines ? 2 : 0; }
  [[nodiscard]] constexpr int output_halves() const { return type > 2 ? 1 : sines ? 2 : 0; }
};

}  // namespace cufft_bench
