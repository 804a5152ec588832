// The kernels that prepare and copy a case's data.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "core/problem.hpp"

namespace cufft_bench {

void enqueue_fill_input(void* data, const Problem& problem, cudaStream_t stream);

// `bytes` is a multiple of 8.
void enqueue_copy(const void* from, void* to, std::size_t bytes, cudaStream_t stream);

// Reads `bytes` of zeros. Unlike writing, that leaves L2 with no dirty lines for the next kernel to pay for.
void enqueue_read(void* zeros, std::size_t bytes, cudaStream_t stream);

}  // namespace cufft_bench
