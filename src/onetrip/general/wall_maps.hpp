// A cosine or sine transform along one axis, as a Fourier transform between two index maps. The general kernel reads
// the maps as it runs, and fusion/cosines.hpp writes them as expressions for the engine.
#pragma once

#include "onetrip/general/step.hpp"
#include "onetrip/planner/transform.hpp"

namespace onetrip {

struct WallMaps {
  Axis periodic;                    // the Fourier transform's length and kind
  Course course = Course::forward;  // the sign of its exponent is always negative
  double gain = 2;                  // of its result
  general::WallMap source{};
  general::WallMap sink{};

  // The points or bins at one end.
  [[nodiscard]] Word count(bool output) const {
    const bool bins = output == (course == Course::forward);
    return bins && periodic.kind == Kind::real ? periodic.length / 2 + 1 : periodic.length;
  }
};

WallMaps wall_maps_of(const Axis& axis, bool orthogonalizes);

// The kind that undoes it, but for a factor and the direction.
Kind inverse_of(Kind kind);

}  // namespace onetrip
