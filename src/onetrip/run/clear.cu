#include "onetrip/kernels/early_start.cuh"
#include "onetrip/run/clear.hpp"

namespace onetrip {
namespace {

constexpr int threads = 256;

struct Words {
  uint4* first;
  Word count;
};

__global__ void clearing_kernel(Words words) {
  let_next_launch_start();
  wait_for_earlier_launch();
  const Word index = Word{blockIdx.x} * threads + threadIdx.x;
  if (index < words.count) words.first[index] = {};
}

}  // namespace

CounterClearer::CounterClearer() : kernel_(reinterpret_cast<const void*>(clearing_kernel), {.threads = threads}) {}

void CounterClearer::enqueue(void* counters, Word bytes, const Execution& execution, cudaStream_t stream) const {
  const Words words{static_cast<uint4*>(counters), bytes / static_cast<Word>(sizeof(uint4))};
  kernel_.launch(ceil_div<Word>(words.count, threads), &words, execution, stream);
}

}  // namespace onetrip
