#include "onetrip/run/clear.hpp"

namespace onetrip {
namespace {

constexpr int threads = 256;

__global__ void clearing_kernel(uint4* words, Word count) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
  const Word index = Word{blockIdx.x} * threads + threadIdx.x;
  if (index < count) words[index] = {};
}

}  // namespace

void load_clearing_kernel() {
  cudaFuncAttributes ignored{};
  check_cuda(cudaFuncGetAttributes(&ignored, clearing_kernel), "loading a built-in kernel");
}

void enqueue_clearing(unsigned* counters, Word bytes, cudaStream_t stream) {
  const Word count = bytes / sizeof(uint4);
  clearing_kernel<<<(count + threads - 1) / threads, threads, 0, stream>>>(reinterpret_cast<uint4*>(counters), count);
  check_cuda(cudaGetLastError(), "clearing the counters");
}

}  // namespace onetrip
