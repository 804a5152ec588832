// How the blocks of a cluster divide a tile.
#pragma once

#include "onetrip/planner/pass_shape.hpp"

namespace onetrip {

// Sets the tiling's sharing, if the tile can be shared, and makes the blocks the first loop of its grid.
// `bound` is the first that is free.
void share_among_cluster(const PassShape& shape, const PassRecipe& choice, Tiling& tiling, int& bound);

}  // namespace onetrip
