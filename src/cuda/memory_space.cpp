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

Memory upload_reals(const std::vector<double>& values, Precision precision, DeviceKind device) {
  return with_real_type(precision, [&]<class Real>(Real) {
    const std::vector<Real> rounded(values.begin(), values.end());
    return memory_of(device).upload(rounded.data(), rounded.size() * sizeof(Real));
  });
}

}  // namespace cufft_bench
