// For the engine, a cosine or sine transform along one axis as a Fourier transform between two expressions.
#pragma once

#include "onetrip/fusion/expression.hpp"
#include "onetrip/general/wall_maps.hpp"

namespace onetrip {

struct Wrapping {
  Axis periodic;  // these three as in WallMaps
  Course course = Course::forward;
  double gain = 1;
  Expression before;
  Expression after;
};

// `before` and `after` are those of the cosine or sine transform along the axis of that `number`, and become a part
// of the wrapping's. They give and take real values, and `can_wrap` accepts them. It is nothing if the two are too
// long for a kernel.
std::optional<Wrapping> wrapping_of(const Transform& whole, const Axis& axis, int number, const Expression& before,
                                    const Expression& after);

// Not where it sums, or where its own indices would lie on top of an index map. `part` is before or after.
bool can_wrap(const Axis& axis, int number, const Expression& expression, int part);

}  // namespace onetrip
