// The kernels that prepare, copy and check a case's data.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/problem.hpp"
#include "measure/checksum.hpp"

namespace cufft_bench {

void enqueue_fill_input(void* data, const Problem& problem, cudaStream_t stream);

// `bytes` is a multiple of 8.
void enqueue_copy(const void* from, void* to, std::size_t bytes, cudaStream_t stream);

// Reads `bytes` of zeros. Unlike writing, that leaves L2 with no dirty lines for the next kernel to pay for.
void enqueue_read(void* zeros, std::size_t bytes, cudaStream_t stream);

// Waits for the stream.
std::optional<std::int64_t> find_bad_signal_on_card(const void* output, const Problem& problem,
                                                    const Checksum& checksum, cudaStream_t stream);

}  // namespace cufft_bench
