// Kernels that give each element of work its own thread.
#pragma once

#include <cstdint>

#include "cuda/check.hpp"

namespace cufft_bench::cuda {

__device__ inline std::int64_t thread_index() {
  return static_cast<std::int64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
}

// Runs at least `threads` threads, in whole blocks. The grid reaches 2^39 of them, more than any card has points.
template <class Kernel, class... Arguments>
void launch_threads(std::int64_t threads, cudaStream_t stream, Kernel kernel, Arguments... arguments) {
  constexpr int block = 256;
  kernel<<<static_cast<unsigned>((threads + block - 1) / block), block, 0, stream>>>(arguments...);
  CUDA_CHECK(cudaGetLastError());
}

}  // namespace cufft_bench::cuda
