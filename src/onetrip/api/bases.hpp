// Reads the bases of a description.
#pragma once

#include "onetrip/onetrip.h"
#include "onetrip/planner/transform.hpp"

namespace onetrip {

void add_bases(Transform& transform, const onetrip_description& description);

// Along an axis with walls, all the others are batch axes, and so are the two parts of a complex number.
void require_room_for_walls(const Transform& simplified);

}  // namespace onetrip
