// Strides for an array in shared memory that keep the threads of a warp in different banks.
#pragma once

#include <vector>

#include "onetrip/kernels/program.hpp"

namespace onetrip {

// The digits along which neighbouring threads run, the fastest first.
using Lanes = std::vector<int>;

// How a stage goes through the array.
struct TileAccess {
  Lanes lanes;
  int count = 1;      // 2 if it reads and writes
  bool free = false;  // whether other lanes would do, since it touches no other memory

  auto operator<=>(const TileAccess&) const = default;
};

struct Padding {
  std::vector<Word> strides;  // and last the array's extent
  std::vector<Lanes> lanes;   // of each access
  double conflicts = 0;       // the turns that a request takes beyond one, summed over the accesses
};

// `sizes` starts with the innermost digit. The extent is at most `most_points`, unless the dense array is larger.
Padding padding_of(const std::vector<Word>& sizes, const std::vector<TileAccess>& accesses, int banks,
                   Word most_points);

// The turns that a stage's request on that side takes beyond one, where the strides are given.
double conflicts_at(const Stage& stage, int side, int banks);

}  // namespace onetrip
