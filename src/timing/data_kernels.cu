#include "timing/data_kernels.hpp"

#include "cuda/launch.cuh"
#include "fftmath/bits.hpp"

namespace cufft_bench {
namespace {

// One 16-byte access for each thread is the fastest copy on the cards measured, cudaMemcpyAsync included.
__global__ void copy_kernel(const uint4* from, uint4* to, std::int64_t bytes) {
  const std::int64_t index = cuda::thread_index();
  if (16 * index + 16 <= bytes) {
    to[index] = from[index];
  } else if (16 * index < bytes) {
    *reinterpret_cast<uint2*>(to + index) = *reinterpret_cast<const uint2*>(from + index);
  }
}

__global__ void read_kernel(uint4* zeros, std::int64_t count) {
  const std::int64_t index = cuda::thread_index();
  if (index >= count) return;
  const uint4 value = zeros[index];
  // Never true, but the compiler cannot know.
  if ((value.x | value.y | value.z | value.w) != 0) zeros[index] = {};
}

}  // namespace

void enqueue_copy(const void* from, void* to, std::size_t bytes, cudaStream_t stream) {
  cuda::launch_threads(ceil_div(bytes, sizeof(uint4)), stream, copy_kernel, static_cast<const uint4*>(from),
                       static_cast<uint4*>(to), static_cast<std::int64_t>(bytes));
}

void enqueue_read(void* zeros, std::size_t bytes, cudaStream_t stream) {
  const auto count = static_cast<std::int64_t>(bytes / sizeof(uint4));
  cuda::launch_threads(count, stream, read_kernel, static_cast<uint4*>(zeros), count);
}

}  // namespace cufft_bench
