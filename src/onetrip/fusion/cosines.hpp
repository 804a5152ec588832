// A cosine or sine transform along one axis, as a Fourier transform between two expressions. They reorder the points
// through index maps, and turn them by twiddles that they compute.
#pragma once

#include "onetrip/fusion/expression.hpp"

namespace onetrip {

// The length and kind of that Fourier transform. An axis without walls is its own.
Axis periodic_axis_for(const Axis& axis);

// The kind that undoes it, but for a factor.
Kind inverse_of(Kind kind);

struct Wrapping {
  Course course = Course::forward;  // the sign of its exponent is always negative
  Expression before;
  Expression after;
  double gain = 1;  // of the Fourier transform's result
};

// `before` and `after` are those of the cosine or sine transform along the axis of that `number`, and become a part
// of the wrapping's. They give and take real values, and `can_wrap` accepts them.
Wrapping wrapping_of(const Axis& axis, int number, bool orthogonalizes, const Expression& before,
                     const Expression& after);

// Not where it sums, or where its own indices would lie on top of an index map. `part` is before or after.
bool can_wrap(const Axis& axis, int number, const Expression& expression, int part);

}  // namespace onetrip
