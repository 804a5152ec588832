// Where the data lies between the passes, and so the shape of each pass.
#pragma once

#include "onetrip/planner/route.hpp"

namespace onetrip {

struct PlacedPass {
  PassShape shape;
  Place source;
  Place sink;
  int number = 0;  // in the recipe
};

struct PlacedLaunch {
  std::vector<PlacedPass> passes;
  bool outgrows_l2 = false;
  Word groups = 1;
  Word group_bytes = 0;
  Word slot_bytes = 0;  // of the ring. The places inside the launch count from a slot's start
};

struct Placement {
  std::vector<PlacedLaunch> launches;
  Word workspace_bytes = 0;  // without the rings
};

// For a C2R, `transform` is the R2C that it undoes, and `undone` is set. The result is in that R2C's terms.
Placement place_passes(const Transform& transform, bool undone, const Recipe& recipe, const Flow& flow);

}  // namespace onetrip
