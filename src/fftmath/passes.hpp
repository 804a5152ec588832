// A long transform as two or three passes, each of which transforms short columns of the data.
//
// The first pass gathers columns whose points lie far apart, and writes each spectrum as a contiguous row. A later
// pass joins spectra of 2^log2_done points into longer ones, in place. Together they are one radix-2 decimation in
// time: what the four-step algorithm calls its twiddle step is the later passes' twist.
// Columns are numbered through the whole batch.
#pragma once

#include <cstdint>

#include "fftmath/bits.hpp"

namespace fftmath {

// Where a column's points lie in the batch.
struct Strand {
  std::int64_t first;
  int log2_stride;
};

HOST_DEVICE constexpr int low_bits(std::int64_t index, int count) {
  return static_cast<int>(index) & ((1 << count) - 1);
}

// A column of a matrix with 2^log2_width columns and 2^log2_height rows, in a stack of such matrices.
HOST_DEVICE constexpr Strand matrix_column(std::int64_t column, int log2_width, int log2_height) {
  return {(column >> log2_width << (log2_width + log2_height)) + low_bits(column, log2_width), log2_width};
}

// The row to which the first pass writes a column, of a signal's 2^log2_width. Ahead of two more passes it swaps
// their digits, the bit reversal's last share, so that both can work in place. Ahead of one, log2_middle is 0.
HOST_DEVICE constexpr Strand first_pass_row(std::int64_t column, int log2_width, int log2_height, int log2_middle) {
  const int log2_last = log2_width - log2_middle;
  const int own = low_bits(column, log2_width);
  return {(column - own + (low_bits(own, log2_last) << log2_middle) + (own >> log2_last)) << log2_height, 0};
}

// The twist of a later pass's column: its bin in the spectra that it joins, over their length.
template <class Real>
HOST_DEVICE constexpr Real column_twist(std::int64_t column, int log2_done) {
  // A product with a power of two is exact, and spares the division.
  return static_cast<Real>(low_bits(column, log2_done) << (30 - log2_done)) * Real{0x1p-30};
}

// Two successive passes fall apart into independent groups: 2^log2_bins neighbouring bins of one signal's finished
// spectra. If the first of them starts the transform, both logarithms are 0 and a group is a signal.
struct Groups {
  int log2_done;
  int log2_bins;

  // Takes a column of one of the two passes from its number in group order to its number in the batch.
  // `log2_other` is the length of the other pass.
  [[nodiscard]] HOST_DEVICE constexpr std::int64_t column(std::int64_t in_group_order, int log2_other) const {
    const std::int64_t group = in_group_order >> (log2_other + log2_bins);
    const std::int64_t signal = group >> (log2_done - log2_bins);
    const int bin = (low_bits(group, log2_done - log2_bins) << log2_bins) + low_bits(in_group_order, log2_bins);
    return (((signal << log2_other) + low_bits(in_group_order >> log2_bins, log2_other)) << log2_done) + bin;
  }
};

}  // namespace fftmath
