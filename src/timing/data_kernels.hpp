// The kernels that copy a case's data, and that empty L2.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace cufft_bench {

// `bytes` is a multiple of 8.
void enqueue_copy(const void* from, void* to, std::size_t bytes, cudaStream_t stream);

// Reads `bytes` of zeros. Unlike writing, that leaves L2 with no dirty lines for the next kernel to pay for.
void enqueue_read(void* zeros, std::size_t bytes, cudaStream_t stream);

}  // namespace cufft_bench
