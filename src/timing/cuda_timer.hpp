// The four timing modes on a GPU.
#pragma once

#include <functional>

#include "timing/device.hpp"
#include "timing/gate.hpp"

namespace cufft_bench {

// `work` enqueues on `stream`, and has run before: lazy loading cannot happen behind a gate or during capture.
Timer make_cuda_timer(Timing timing, cudaStream_t stream, Gate& gate, std::function<void()> work);

}  // namespace cufft_bench
