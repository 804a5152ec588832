// Rader's algorithm, for a prime digit p within a tile. The powers of a generator g put the points and the bins from 1
// to p - 1 in one cycle, and bin g^m is point 0 plus the sum over q of point g^q times root g^(q + m). That is a
// correlation, which takes two transforms of a smooth length.
#pragma once

#include "fftmath/complex.hpp"
#include "onetrip/planner/flow.hpp"

namespace onetrip {

// That length: p - 1 where its factors are small, and otherwise at least twice as much, padded with zeros.
Word raders_window(Word prime, int largest_radix);

struct WindowRadix {
  int radix = 1;
  // It has no factor in common with the later ones. A place's digit is then its remainder, which makes the digit an
  // axis of its own, with no twiddles (Agarwal and Cooley).
  bool coprime = false;
};

// From the first stage to the one that multiplies.
const std::vector<WindowRadix>& raders_radices(Word prime, Word window, int largest_radix);

struct RadersTables {
  std::vector<Complex<double>> taps;  // the roots, as those of a convolution
  // Where each point and each bin lies in the tile, and then which of them lies at each place.
  std::vector<std::uint16_t> slots;
};

// They are empty for another kind of window.
RadersTables raders_tables(const Window& window);

}  // namespace onetrip
