// The extent of one signal, in one to three dimensions. Kernels use it too.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace cufft_bench {

// The last axis is the contiguous one. A shape of lower rank has leading axes of length 1.
using Position = std::array<std::int64_t, 3>;

struct Shape {
  constexpr Shape(std::int64_t length = 1) : axes{1, 1, length} {}
  constexpr Shape(std::int64_t height, std::int64_t width) : axes{1, height, width}, rank(2) {}
  constexpr Shape(std::int64_t depth, std::int64_t height, std::int64_t width) : axes{depth, height, width}, rank(3) {}

  auto operator<=>(const Shape&) const = default;

  [[nodiscard]] constexpr std::int64_t width() const { return axes[2]; }
  [[nodiscard]] constexpr std::int64_t height() const { return axes[1]; }
  [[nodiscard]] constexpr std::int64_t rows() const { return axes[0] * axes[1]; }
  [[nodiscard]] constexpr std::int64_t points() const { return rows() * width(); }

  [[nodiscard]] constexpr std::int64_t row(const Position& at) const { return at[0] * axes[1] + at[1]; }
  [[nodiscard]] constexpr std::int64_t index(const Position& at) const { return row(at) * width() + at[2]; }
  // Past the last point, the first axis goes on counting: the signals of a batch, if the shape does not use it.
  [[nodiscard]] constexpr Position position(std::int64_t index) const {
    if (rank == 1) return {0, 0, index};
    const std::int64_t row = index / width();
    return {row / height(), row % height(), index % width()};
  }

  // Where the negative of a frequency lies.
  [[nodiscard]] constexpr Position mirrored(Position at) const {
    for (int axis = 0; axis < 3; ++axis) at[axis] = at[axis] == 0 ? 0 : axes[axis] - at[axis];
    return at;
  }

  Position axes;
  int rank = 1;
};

// "2048" or "64x32".
std::string to_string(const Shape& shape);

// Of one to three lengths, outermost first.
Shape shape_of(const std::vector<std::int64_t>& lengths);

}  // namespace cufft_bench
