// From sm_90, the copy engine moves a stretch between global and shared memory, with no registers and no line of L1.
#pragma once

#include "onetrip/kernels/memory.hpp"

namespace onetrip {

// Each thread calls this between its last store to a stretch of shared memory and the barrier before that is copied.
__device__ __forceinline__ void hand_to_copy_engine() {
#if __CUDA_ARCH__ >= 900
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
}

// Every thread calls this. A block loads at most once, and has the data after its next barrier. With `joined`, other
// blocks of the launch have written the global memory, or will read it.
__device__ __forceinline__ void copy_in_bulk(const Stage& stage, char* to, const char* from, bool joined) {
#if __CUDA_ARCH__ >= 900
  const int bytes = stage.stretch / 16 * 16;
  if (const int tail = bytes + 4 * threadIdx.x; bytes < stage.stretch && tail < stage.stretch)
    *reinterpret_cast<int*>(to + tail) = read(stage.source, reinterpret_cast<const int*>(from + tail));
  if (threadIdx.x != 0) return;

  std::uint64_t policy;
  if (stage.source.streams || stage.sink.streams) {
    asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
  } else {
    asm("createpolicy.fractional.L2::evict_normal.b64 %0;" : "=l"(policy));
  }
  const auto in_shared = [](const void* address) { return static_cast<unsigned>(__cvta_generic_to_shared(address)); };
  if (joined) asm volatile("fence.proxy.async.global;" ::: "memory");
  if (stage.source.global) {
    __shared__ std::uint64_t arrival;
    asm volatile(
        "{ .reg .pred done;"
        "mbarrier.init.shared::cta.b64 [%0], 1;"
        "fence.proxy.async.shared::cta;"
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %3;"
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint [%1], [%2], %3, [%0], %4;"
        "retry: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], 0;"
        "@!done bra retry; }" ::"r"(in_shared(&arrival)),
        "r"(in_shared(to)), "l"(from), "r"(bytes), "l"(policy)
        : "memory");
  } else {
    // The block's shared memory must last until it has been read.
    asm volatile(
        "cp.async.bulk.global.shared::cta.bulk_group.L2::cache_hint [%0], [%1], %2, %3;"
        "cp.async.bulk.commit_group;"
        "cp.async.bulk.wait_group.read 0;" ::"l"(to),
        "r"(in_shared(from)), "r"(bytes), "l"(policy)
        : "memory");
    if (joined) asm volatile("cp.async.bulk.wait_group 0; fence.proxy.async.global;" ::: "memory");
  }
#endif
}

}  // namespace onetrip
