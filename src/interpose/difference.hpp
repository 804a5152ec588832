// How far two outputs of one transform are apart, on the host.
#pragma once

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/array.hpp"

namespace cufft_bench::interpose {

// To the end of the last value. A program's buffer need not hold the gap after it.
inline std::size_t touched_bytes(const Array& array) {
  return (array.offset(array.batch - 1, array.rows - 1, array.width - 1) + 1) * array.element_bytes();
}

inline double number_at(const std::byte* data, std::int64_t index, Precision precision) {
  const auto load = [&]<class Stored>(Stored value) {
    std::memcpy(&value, data + index * sizeof value, sizeof value);
    return value;
  };
  if (precision == Precision::f32) return load(float{});
  if (precision == Precision::f64) return load(double{});
  const std::uint32_t bits = load(std::uint16_t{});
  if (precision == Precision::bf16) return std::bit_cast<float>(bits << 16);
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const double size = exponent == 31
                          ? std::numeric_limits<double>::infinity()
                          : std::ldexp((bits & 1023) + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  return bits >> 15 != 0 ? -size : size;
}

// In the L2 norm, relative to `theirs`, over the values that are finite there. Infinite if one of ours is not.
inline double relative_difference(const Array& array, const std::byte* ours, const std::byte* theirs) {
  const int parts = array.real ? 1 : 2;
  double difference = 0;
  double norm = 0;
  for (std::int64_t row = 0; row < array.batch * array.rows; ++row) {
    const std::int64_t start = array.offset(row / array.rows, row % array.rows, 0);
    for (std::int64_t column = 0; column < array.width; ++column) {
      for (int part = 0; part < parts; ++part) {
        const std::int64_t index = (start + column * array.stride) * parts + part;
        const double expected = number_at(theirs, index, array.precision);
        if (!std::isfinite(expected)) continue;
        const double error = number_at(ours, index, array.precision) - expected;
        difference += error * error;
        norm += expected * expected;
      }
    }
  }
  if (std::isnan(difference)) return std::numeric_limits<double>::infinity();
  return difference == 0 ? 0 : std::sqrt(difference / norm);
}

}  // namespace cufft_bench::interpose
