#include "same_bits.hpp"

#include "cuda/launch.cuh"
#include "cuda/owners.hpp"

namespace cufft_bench {
namespace {

__global__ void compare_kernel(const std::uint32_t* one, const std::uint32_t* other, std::int64_t words, bool* same) {
  const std::int64_t index = cuda::thread_index();
  if (index < words && one[index] != other[index]) *same = false;
}

}  // namespace

bool same_bits(const void* one, const void* other, std::size_t bytes, StreamHandle stream) {
  thread_local const Memory flag = cuda::allocate_mapped(sizeof(bool));
  auto* same = static_cast<bool*>(flag.get());
  *same = true;
  const auto words = static_cast<std::int64_t>(bytes / 4);
  cuda::launch_threads(words, stream, compare_kernel, static_cast<const std::uint32_t*>(one),
                       static_cast<const std::uint32_t*>(other), words, same);
  CUDA_CHECK(cudaStreamSynchronize(stream));
  return *same;
}

}  // namespace cufft_bench
