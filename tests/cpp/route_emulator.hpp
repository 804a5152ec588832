// Runs a route's Programs on the CPU, with the kernel's own code. Blocks run one by one, in the order of their tickets.
#pragma once

#include "onetrip/planner/arguments.hpp"

namespace onetrip {

// Throws if a tile would wait for a later ticket, or if tiles are missed.
void emulate(const Transform& transform, const Route& route, Taps taps, const Execution& execution);

}  // namespace onetrip
