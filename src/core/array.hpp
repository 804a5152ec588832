// How a batch of signals lies in memory. Kernels use it too.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/shape.hpp"
#include "core/words.hpp"

namespace cufft_bench {

enum class Precision : std::uint8_t { f32, f64, f16, bf16 };

constexpr std::array<std::string_view, 4> words_for(Precision /*tag*/) { return {"f32", "f64", "f16", "bf16"}; }

constexpr bool is_half(Precision precision) { return precision == Precision::f16 || precision == Precision::bf16; }

// Of a complex value.
constexpr std::int64_t bytes_per_point(Precision precision) {
  return precision == Precision::f32 ? 8 : precision == Precision::f64 ? 16 : 4;
}

// Calls `visit` with a float or a double, so that it can name the type. Half precision does not come here.
template <class Visitor>
decltype(auto) with_real_type(Precision precision, Visitor&& visit) {
  if (precision == Precision::f64) return visit(double{});
  return visit(float{});
}

// All counts are in elements, with the meaning that cuFFT's advanced layout gives them.
struct Array {
  Precision precision = Precision::f32;
  bool real = false;
  std::int64_t batch = 1;
  std::int64_t rows = 1;
  std::int64_t width = 1;  // of the values in a row
  std::int64_t pitch = 1;  // of a row with its padding
  std::int64_t stride = 1;
  std::int64_t distance = 1;
  std::int64_t height = 1;     // the rows of one plane
  std::int64_t plane_gap = 0;  // the rows of padding after each plane

  [[nodiscard]] constexpr std::int64_t offset(std::int64_t signal, std::int64_t row, std::int64_t column) const {
    if (plane_gap != 0) row += row / height * plane_gap;
    return signal * distance + (row * pitch + column) * stride;
  }
  // Between neighbours along each axis.
  [[nodiscard]] constexpr Position steps() const {
    return {(height + plane_gap) * pitch * stride, pitch * stride, stride};
  }

  [[nodiscard]] constexpr std::int64_t elements() const { return batch * rows * width; }
  [[nodiscard]] constexpr std::int64_t element_bytes() const { return bytes_per_point(precision) / (real ? 2 : 1); }
  // Of the values alone.
  [[nodiscard]] constexpr std::size_t bytes() const { return elements() * element_bytes(); }
  // With the gaps between them.
  [[nodiscard]] constexpr std::size_t span_bytes() const { return offset(batch - 1, rows, 0) * element_bytes(); }
  [[nodiscard]] constexpr bool dense() const {
    return stride == 1 && pitch == width && plane_gap == 0 && distance == rows * width;
  }
};

}  // namespace cufft_bench
