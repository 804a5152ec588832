// A step for each index, on either device.
#pragma once

#include "core/backend.hpp"
#include "cuda/launch.cuh"

namespace cufft_bench {

template <class Step>
__global__ void for_each_kernel(Step step, std::int64_t count) {
  if (cuda::thread_index() < count) step(cuda::thread_index());
}

template <class Step>
void for_each_index(DeviceKind device, std::int64_t count, StreamHandle stream, const Step& step) {
  if (device == DeviceKind::cuda) return cuda::launch_threads(count, stream, for_each_kernel<Step>, step, count);
  for (std::int64_t index = 0; index < count; ++index) step(index);
}

}  // namespace cufft_bench
