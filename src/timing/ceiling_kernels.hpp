// Kernels that each press against one limit of the card.
#pragma once

#include <cstddef>

#include "core/backend.hpp"

namespace cufft_bench {

void enqueue_empty_kernel(StreamHandle stream);

// Copies `bytes`, a multiple of 16, past L1 again and again. Returns the bytes read plus written.
double enqueue_repeated_copy(const void* from, void* to, std::size_t bytes, StreamHandle stream);

// Returns the floating-point operations, two for each fused multiply-add. `sink` has room for one value.
double enqueue_multiply_adds(Precision precision, void* sink, StreamHandle stream);

}  // namespace cufft_bench
