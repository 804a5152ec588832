#include "timing/ceiling_kernels.hpp"

#include "cuda/card.hpp"
#include "cuda/launch.cuh"

namespace cufft_bench {
namespace {

constexpr int copy_rounds = 64;
constexpr int chains = 16;
constexpr int chain_length = 1024;

__global__ void empty_kernel() {}

// A round is a row of the grid, so that no SM keeps to the same lines.
__global__ void repeated_copy_kernel(const uint4* from, uint4* to, unsigned words) {
  constexpr int words_per_thread = 4;
  const unsigned first = blockIdx.x * blockDim.x * words_per_thread + threadIdx.x;
  uint4 values[words_per_thread] = {};
#pragma unroll
  for (int i = 0; i < words_per_thread; ++i) {
    if (first + i * blockDim.x < words) values[i] = __ldcg(from + first + i * blockDim.x);
  }
#pragma unroll
  for (int i = 0; i < words_per_thread; ++i) {
    if (first + i * blockDim.x < words) __stcg(to + first + i * blockDim.x, values[i]);
  }
}

// Independent chains hide the latency. Their values stay bounded and irregular, as real data does.
template <class Real>
__global__ void multiply_add_kernel(Real* sink, Real offset) {
  Real values[chains];
#pragma unroll
  for (int chain = 0; chain < chains; ++chain) values[chain] = (threadIdx.x + chain) * Real{0.003};
#pragma unroll 32
  for (int step = 0; step < chain_length; ++step) {
#pragma unroll
    for (Real& value : values) value = fma(value, value, offset);
  }
  Real sum = 0;
#pragma unroll
  for (const Real value : values) sum += value;
  // Never true, but the compiler cannot know.
  if (sum > 2 * chains) *sink = sum;
}

}  // namespace

void enqueue_empty_kernel(StreamHandle stream) { cuda::launch_threads(1, stream, empty_kernel); }

double enqueue_repeated_copy(const void* from, void* to, std::size_t bytes, StreamHandle stream) {
  const auto words = static_cast<unsigned>(bytes / sizeof(uint4));
  repeated_copy_kernel<<<dim3((words + 1023) / 1024, copy_rounds), 256, 0, stream>>>(static_cast<const uint4*>(from),
                                                                                     static_cast<uint4*>(to), words);
  CUDA_CHECK(cudaGetLastError());
  return 2.0 * copy_rounds * static_cast<double>(bytes);
}

double enqueue_multiply_adds(Precision precision, void* sink, StreamHandle stream) {
  const std::int64_t threads = cuda::attribute(cudaDevAttrMultiProcessorCount) * 4096;
  with_real_type(precision, [&]<class Real>(Real) {
    cuda::launch_threads(threads, stream, multiply_add_kernel<Real>, static_cast<Real*>(sink), Real{-1.9});
  });
  return 2.0 * chains * chain_length * static_cast<double>(threads);
}

}  // namespace cufft_bench
