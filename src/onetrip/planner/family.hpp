// Which transforms share their kernels. A family's members differ in the counts and strides of their outer batch axes,
// which are those that lie outside every transformed one, and in the numbers of their expressions. Those are arguments.
#pragma once

#include "onetrip/planner/transform.hpp"

namespace onetrip {

// Kernels count signals in 32 bits.
inline constexpr Word most_counted_signals = (Word{1} << 30) - 1;

// To the planner the outer batch axes are one, which numbers the signals and is dense in the input and the output.
struct Numbered {
  Transform transform;
  Scatter scatter{};  // where the signals really lie
};

Numbered numbered(const Transform& transform);

inline Word bytes_that_stay_in_l2(const Card& card) { return card.l2_bytes * 2 / 5; }

// The member of the family, and of its bucket of batches, around which the recipe is chosen.
Transform representative(const Transform& transform, const Card& card);

}  // namespace onetrip
