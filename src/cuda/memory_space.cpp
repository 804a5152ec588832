#include "cuda/memory_space.hpp"

#include <cstring>

#include "cuda/check.hpp"
#include "cuda/owners.hpp"

namespace cufft_bench {

MemorySpace memory_of(DeviceKind device) {
  if (device == DeviceKind::cpu) {
    return {allocate_host, [](void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }};
  }
  return {cuda::allocate, [](void* to, const void* from, std::size_t bytes) {
            CUDA_CHECK(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
          }};
}

}  // namespace cufft_bench
