// A block asks L2 for the input of a later one. DRAM then works while blocks compute or wait for each other.
#pragma once

namespace onetrip {

__device__ __forceinline__ void prefetch_sector(const char* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// One thread asks for it all, from sm_90. It may start and end up to 15 bytes early.
__device__ __forceinline__ void prefetch_alone(const char* first, long bytes) {
#if __CUDA_ARCH__ >= 900
  const auto from = reinterpret_cast<unsigned long>(first) & ~15UL;
  const auto whole = static_cast<unsigned>((reinterpret_cast<unsigned long>(first + bytes) & ~15UL) - from);
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "r"(whole));
#endif
}

// Every thread of the block calls this.
__device__ __forceinline__ void prefetch_stretch(const char* first, const char* end) {
#if __CUDA_ARCH__ >= 900
  if (threadIdx.x == 0) prefetch_alone(first, end - first);
#else
#pragma unroll 1
  for (first += threadIdx.x * 64; first < end; first += blockDim.x * 64) prefetch_sector(first);
#endif
}

}  // namespace onetrip
