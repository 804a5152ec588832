#include <cuda_pipeline_primitives.h>

#include "onetrip/general/kernel.hpp"
#include "onetrip/general/tile.hpp"
#include "onetrip/kernels/early_start.cuh"

namespace onetrip::general {
namespace {

extern __shared__ __align__(16) char shared_bytes[];

struct Block {
  __device__ static unsigned threads() { return blockDim.x; }
  __device__ static unsigned number() { return blockIdx.x; }
  __device__ static char* shared() { return shared_bytes; }

  template <class Value>
  __device__ static void start_copy(Value& to, const char* from) {
    __pipeline_memcpy_async(&to, from, sizeof to);
  }
  __device__ static void end_copies() {
    __pipeline_commit();
    __pipeline_wait_prior(0);
  }

  template <class Body>
  __device__ __forceinline__ static void in_step(const Body& body) {
    body(threadIdx.x, shared_bytes, [] { __syncthreads(); });
    __syncthreads();
  }
};

template <class Real>
__global__ __launch_bounds__(most_threads<Real>, 1) void general_kernel(const __grid_constant__ Step step) {
  const Block block;
  const Tile<Real, Block> tile(step, block);
  tile.place_lines();
  wait_for_earlier_launch();
  tile.run();
}

}  // namespace

const void* kernel_for(bool doubles) {
  return reinterpret_cast<const void*>(doubles ? general_kernel<double> : general_kernel<float>);
}

}  // namespace onetrip::general
