// The definition of the DFT, which shares nothing with the code under test.
#pragma once

#include <cmath>
#include <complex>
#include <numbers>

#include "core/shape.hpp"
#include "fftmath/complex.hpp"

namespace cufft_bench {

using Exact = std::complex<long double>;

// The forward transform at any frequency, in bins, of `length` points that lie `stride` apart.
template <class Real>
Exact direct_bin(const Complex<Real>* signal, std::int64_t length, long double bin, std::int64_t stride = 1) {
  Exact sum;
  for (std::int64_t j = 0; j < length; ++j) {
    const long double turns = std::fmod(bin * j, static_cast<long double>(length)) / length;
    sum += Exact(signal[j * stride].re, signal[j * stride].im) *
           std::polar(1.0L, -2 * std::numbers::pi_v<long double> * turns);
  }
  return sum;
}

// One bin in any number of dimensions.
template <class ValueAt>
Exact direct_dft_at(const Shape& shape, const Position& bin, bool inverse, const ValueAt& value_at) {
  Exact sum;
  for (std::int64_t point = 0; point < shape.points(); ++point) {
    const Position at = shape.position(point);
    long double turns = 0;
    for (int axis = 0; axis < 3; ++axis)
      turns += static_cast<long double>(at[axis] * bin[axis] % shape.axes[axis]) / shape.axes[axis];
    sum += value_at(at) * std::polar(1.0L, (inverse ? 2 : -2) * std::numbers::pi_v<long double> * turns);
  }
  return sum;
}

}  // namespace cufft_bench
