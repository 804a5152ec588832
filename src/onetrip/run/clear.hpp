// Zeroes the counters of a joined launch. Unlike a memset, it lets that launch get ready meanwhile.
#pragma once

#include "onetrip/run/gpu.hpp"

namespace onetrip {

// Lazy loading would otherwise do this during an execution, and wait for the card.
void load_clearing_kernel();

void enqueue_clearing(unsigned* counters, Word bytes, cudaStream_t stream);

}  // namespace onetrip
