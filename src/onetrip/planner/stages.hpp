// The stages that transform a tile, and where the tile lies in shared memory.
#pragma once

#include "onetrip/planner/flow.hpp"
#include "onetrip/planner/pass_shape.hpp"

namespace onetrip {

struct TileProgram {
  std::vector<Stage> stages;  // in the order in which they run
  Word shared_bytes = 0;
  double conflicts = 0;  // as in Padding. A draft counts none
  // The whole of Rader's window. Of another, the digits of its table that belong to this pass.
  Window window;
};

// Padding spreads each stage's accesses over the banks, within `shared_budget` bytes. With none, the search for it is
// skipped. The stages are empty if they would exceed a Program's limits.
TileProgram stages_of(const PassShape& shape, const Tiling& tiling, const PassRecipe& choice, Word shared_budget);

}  // namespace onetrip
