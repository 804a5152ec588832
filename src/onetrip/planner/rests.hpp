// Where 16-bit points may rest in their own type between stages: between passes, and in large tiles.
//
// A packed point has f32's range but takes 17 instructions, and one in f16 takes 5. After stages whose radices multiply
// to R, no point is larger than the largest result before its scale, nor than R times the largest input. So f16 has
// room for the points as they are if the scale is 1, and otherwise once they are divided by R. For 1 / N that leaves
// them larger than the results. For 1 / sqrt(N) it does not, and small signals would lose their last bits.
#pragma once

#include "onetrip/planner/route.hpp"

namespace onetrip {

// Whether the input and the result of a plain transform bound every point between them.
bool may_rest_as_stored(const Transform& transform);

// Tells the stages of a share's launches what their points have been through, if those rest in f16.
void note_rests_in_f16(std::vector<Launch>& launches, const Transform& transform);

// Such a route does only for some scales.
bool rests_in_f16(const Route& route);
bool suits_f16(double scale, Word length);

}  // namespace onetrip
