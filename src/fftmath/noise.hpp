// Uniform noise in [-1, 1] as a function of an index. Host and device compute it alike, so a check needs no stored
// copy of an input, even after a transform in place.
#pragma once

#include <cstdint>

#include "fftmath/complex.hpp"

namespace fftmath {

// The SplitMix64 generator's output at that step.
HOST_DEVICE constexpr std::uint64_t random_bits(std::uint64_t step) {
  std::uint64_t bits = (step + 1) * 0x9E3779B97F4A7C15ULL;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL;
  return bits ^ (bits >> 31);
}

// Every mantissa bit is random, also near zero: low-entropy data runs faster and rounds less than real data.
template <class Real>
HOST_DEVICE constexpr Complex<Real> noise_point(std::int64_t index) {
  const auto step = 2 * static_cast<std::uint64_t>(index);
  return {static_cast<Real>(static_cast<std::int64_t>(random_bits(step))) * Real{0x1p-63},
          static_cast<Real>(static_cast<std::int64_t>(random_bits(step + 1))) * Real{0x1p-63}};
}

}  // namespace fftmath
