// Runs a chain on the CPU, with the kernels' own code. Blocks run one by one, in the order of their tickets.
#pragma once

#include "drawn_transform.hpp"

namespace onetrip {

// Throws if a tile would wait for a later ticket, or if tiles are missed.
void emulate(const Chain& chain, Taps taps, const Call& call);

double emulated_error(const DrawnTransform& drawn, const Chain& chain);

void emulate_steps(const Transform& transform, const general::Steps& steps, Taps taps, Execution execution);

}  // namespace onetrip
