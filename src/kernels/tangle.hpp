// The step between a real spectrum and the complex one of half its length, as a launch of its own.
#pragma once

#include "core/backend.hpp"

namespace cufft_bench {

// For R2C from the dense complex spectra to the problem's output, and for C2R from its input to them.
void enqueue_tangle_step(const Problem& problem, const void* from, void* to, StreamHandle stream);

}  // namespace cufft_bench
