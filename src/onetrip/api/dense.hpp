// The strides of arrays that have no gaps.
#pragma once

#include "onetrip/onetrip.h"

namespace onetrip {

// Gives the transform's axes those lengths, and gives them and its one batch axis their strides. Throws a Failure if
// a length is impossible. Planning judges the rest.
void lay_out_densely(onetrip_transform& transform, const int64_t* lengths);

}  // namespace onetrip
