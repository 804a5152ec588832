// A launch's threads and registers, and how many of its blocks an SM holds.
#pragma once

#include "onetrip/planner/route.hpp"

namespace onetrip {

// False if a tile does not fit a block.
bool size_blocks(Launch& launch, const PassRecipe& choice, const Card& card);

// The shared memory that a block may grow to, at no cost in resident blocks or in L1's last step.
Word most_padded_bytes(const Launch& launch, const Card& card);

// For the stages as they are in the end.
void settle_registers(Launch& launch);

}  // namespace onetrip
