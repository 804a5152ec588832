// A transform as steps of the general kernel. It takes microseconds, since nothing is searched, and calls no CUDA.
#pragma once

#include <string>

#include "onetrip/general/tiles.hpp"
#include "onetrip/planner/shares.hpp"

namespace onetrip::general {

// Enough for the start and the end of a launch not to matter.
inline constexpr Word most_workspace_bytes = Word{512} << 20;

// What an execution adds to an operand.
struct Binding {
  std::optional<Place> place;  // with none, every element is 1
  bool takes_sign = false;
  bool takes_scale = false;
};

struct StepLaunch {
  Step step;
  BlockSize size;
  Word blocks = 0;
  Binding source;
  Binding sink;
  Binding filter;
};

using Steps = Shares<StepLaunch>;

Steps steps_of(const Transform& transform, const Card& card);

// The length at which a convolution with taps runs. Its execution's `filter` is the Response in that window.
Word window_of(const Transform& transform);

Step bound(const StepLaunch& launch, const Execution& execution, int point_bytes);

// For example "16.16x16 + 8.*8x32": the radices and the lines of each step's tile.
std::string describe(const Steps& steps);

}  // namespace onetrip::general
