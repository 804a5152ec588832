// Where the data lies between the passes, and so the shape of each pass.
#pragma once

#include "onetrip/planner/route.hpp"

namespace onetrip {

struct PlacedPass {
  PassShape shape;
  Place source;
  Place sink;
  int number = 0;  // in the recipe
  int window = -1;
};

struct PlacedLaunch {
  std::vector<PlacedPass> passes;
  bool outgrows_l2 = false;
  Word groups = 1;
  Word group_bytes = 0;
  Word slot_bytes = 0;  // of the ring. The places inside the launch count from a slot's start
};

struct Placement {
  std::vector<PlacedLaunch> launches;  // in the order in which they run, as their passes are
  std::vector<Window> windows;
  Word workspace_bytes = 0;  // without the rings
};

Placement place_passes(const Transform& transform, const Recipe& recipe);

}  // namespace onetrip
