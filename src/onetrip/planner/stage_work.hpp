// What one stage asks of memory and of its threads, from which a launch's time is estimated.
#pragma once

#include <algorithm>
#include <cmath>

#include "onetrip/planner/route.hpp"

namespace onetrip {

// How a stage reads or writes global memory.
struct Traffic {
  double bytes = 0;     // of a tile
  double warp_run = 0;  // neighbouring bytes in one request
  double tile_run = 0;  // and in the whole tile
  double alignment = 0;

  // The units of memory that the tile's requests touch.
  [[nodiscard]] double units(double unit) const {
    const double slack = unit - std::min(alignment, unit);
    return bytes / warp_run * (slack == 0 ? std::ceil(warp_run / unit) : (warp_run + slack) / unit);
  }
  [[nodiscard]] double partial_sectors() const {
    return alignment >= 32 && warp_run >= 32 ? 0 : bytes / warp_run * (warp_run > 32 ? 1.5 : 1);
  }
};

// Of a pass's first stage, or of its last.
Traffic traffic_of(const LaunchPass& pass, int side, int point_bytes);

// Of one butterfly.
Word points_at(const Stage& stage, int side);

struct Instructions {
  double arithmetic, twiddles, accesses, indices, folds, windows, expressions;
  [[nodiscard]] double all() const {
    return arithmetic + twiddles + accesses + indices + folds + windows + expressions;
  }
};

Instructions instructions_of(const Stage& stage);

// How many more turns a warp's access of the tile takes, where its threads run along a permuted digit.
double permuted_conflicts(const Stage& stage, int point_bytes);

// The bytes of a tile's other arrays, which an expression loads or stores beside the operand's own.
struct SideBytes {
  double loaded = 0;
  double moved = 0;
  double sectors = 0;  // their bytes, with what each request does not use
  double lines = 0;
};

SideBytes side_bytes_of(const Stage& stage);

}  // namespace onetrip
