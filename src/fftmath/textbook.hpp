// The textbook radix-2 FFT (Cooley and Tukey, decimation in time), one element of work at a time:
// permute every signal into bit-reversed order, then for each stage join pairs of half-length spectra.
// Indices run over the whole batch. The GPU gives each to a thread; the CPU loops over them.
#pragma once

#include <cstdint>
#include <vector>

#include "fftmath/bits.hpp"
#include "fftmath/butterfly.hpp"
#include "fftmath/roots.hpp"

namespace fftmath {

// exp(-2 pi i k / length) for k below length / 2, conjugated for the inverse.
template <class Real>
void fill_twiddle_table(Complex<Real>* table, std::int64_t length, bool inverse) {
  // Products of two short tables in long double are as exact as a sine each, and many times faster.
  const std::int64_t fine_count = std::int64_t{1} << (log2_of(length) / 2);
  const std::int64_t sign = inverse ? -1 : 1;
  std::vector<Complex<long double>> fine(fine_count);
  for (std::int64_t k = 0; k < fine_count; ++k) fine[k] = exact_root<long double>(sign * k, length);
  for (std::int64_t first = 0; first < length / 2; first += fine_count) {
    const auto coarse = exact_root<long double>(sign * first, length);
    for (std::int64_t k = 0; k < fine_count; ++k) table[first + k] = complex_cast<Real>(coarse * fine[k]);
  }
}

// Puts one point in its bit-reversed place. `input` may be `output`.
template <class Real>
HOST_DEVICE void bit_reversal_step(const Complex<Real>* input, Complex<Real>* output, int log2_length,
                                   std::int64_t point) {
  const std::int64_t position = point & ((std::int64_t{1} << log2_length) - 1);
  const std::int64_t partner = point - position + reverse_bits(position, log2_length);
  if (input != output) {
    output[point] = input[partner];
  } else if (point < partner) {
    const Complex<Real> own = output[point];
    output[point] = output[partner];
    output[partner] = own;
  }
}

// One butterfly of the stage that joins spectra of 2^stage points. There is one `pair` for every two points.
template <class Real>
HOST_DEVICE void butterfly_step(Complex<Real>* data, const Complex<Real>* twiddles, int log2_length, int stage,
                                std::int64_t pair) {
  const std::int64_t span = std::int64_t{1} << stage;
  const std::int64_t bin = pair & (span - 1);
  const std::int64_t top = 2 * (pair - bin) + bin;
  Complex<Real> a = data[top];
  Complex<Real> b = data[top + span];
  butterfly(a, b, twiddles[bin << (log2_length - 1 - stage)]);
  data[top] = a;
  data[top + span] = b;
}

// Writes one point of the transposes of a stack of matrices.
template <class Real>
HOST_DEVICE void transpose_step(const Complex<Real>* input, Complex<Real>* output, int log2_height, int log2_width,
                                std::int64_t point) {
  const std::int64_t position = point & ((std::int64_t{1} << (log2_height + log2_width)) - 1);
  const std::int64_t row = position & ((std::int64_t{1} << log2_height) - 1);
  output[point] = input[point - position + (row << log2_width) + (position >> log2_height)];
}

}  // namespace fftmath
