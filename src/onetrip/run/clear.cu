#include "onetrip/kernels/early_start.cuh"
#include "onetrip/run/built_launch.hpp"
#include "onetrip/run/clear.hpp"

namespace onetrip {
namespace {

constexpr int threads = 256;

__global__ void clearing_kernel(uint4* words, Word count) {
  let_next_launch_start();
  wait_for_earlier_launch();
  const Word index = Word{blockIdx.x} * threads + threadIdx.x;
  if (index < count) words[index] = {};
}

}  // namespace

CounterClearer::CounterClearer() : starts_early_(may_start_early(reinterpret_cast<const void*>(clearing_kernel))) {}

void CounterClearer::enqueue(void* counters, Word bytes, cudaStream_t stream) const {
  const Word count = bytes / sizeof(uint4);
  const BuiltLaunch launch({.blocks = (count + threads - 1) / threads, .threads = threads}, starts_early_, stream);
  check_cuda(cudaLaunchKernelEx(launch.get(), clearing_kernel, static_cast<uint4*>(counters), count),
             "clearing the counters");
}

}  // namespace onetrip
