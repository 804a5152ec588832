// How the blocks of a cluster pass a group of points from their `First` tiles to their `Second` tiles.
// A tile's columns run over `Bins` neighbouring bins first, as in Groups.
#pragma once

#include "fftmath/tile.hpp"

namespace fftmath {

struct Destination {
  int block;
  int slot;
};

template <class First, class Second, int Bins>
struct Handover {
  static constexpr int blocks = Second::length * Bins / First::columns;
  // The bins of the first pass that one block receives. Each is a row, so that a warp sends contiguous points.
  static constexpr int rows = Second::columns / Bins;
  // The padding spreads the readers of a column over all banks.
  static constexpr int pitch = (Second::length + ceil_div(Second::banks, Second::columns)) * Bins;
  static constexpr int shared_points = rows * pitch;
  static_assert(rows >= 1 && First::columns >= Bins);

  // A thread's point i goes to sent(block, thread) plus sent_step(i), in both block and slot.
  HOST_DEVICE static constexpr Destination sent(int block, unsigned thread) {
    const Seat own = First::store_seat(thread);
    return {own.rank / rows, own.rank % rows * pitch + block * First::columns + own.column};
  }
  HOST_DEVICE static constexpr Destination sent_step(int i) {
    return {i * First::ranks / rows, i * First::ranks % rows * pitch};
  }

  // Where a thread finds its point i.
  HOST_DEVICE static constexpr int received(unsigned thread, int i) {
    const Seat own = Second::load_seat(thread);
    return own.column / Bins * pitch + own.column % Bins + own.rank * Bins + i * Second::ranks * Bins;
  }
};

}  // namespace fftmath
