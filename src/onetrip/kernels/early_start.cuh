// From sm_90, a launch may get ready as the one before it in the stream ends, whoever's kernel that is.
#pragma once

namespace onetrip {

// A kernel that may start early calls this before it touches global memory.
__device__ __forceinline__ void wait_for_earlier_launch() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Sooner than that. It does not pay in a transform: the next launch's blocks crowd onto the SMs that are idle then.
__device__ __forceinline__ void let_next_launch_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

}  // namespace onetrip
