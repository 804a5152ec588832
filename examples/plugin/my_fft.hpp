// What the example's two back ends share.
#pragma once

#include <cufft_bench/plugin.h>

cufft_bench_backend cpu_backend();
cufft_bench_backend gpu_backend();

// Null for a problem that both back ends support. Only C2C in 1-D is asked of them, since they list no families.
inline const char* why_unsupported(const cufft_bench_problem& problem) {
  const int64_t length = problem.axes[0].length;
  if (problem.precision != CUFFT_BENCH_F32) return "my-fft has only f32";
  if (problem.contiguous == 0) return "my-fft has only the contiguous layout";
  if (length < 2 || (length & (length - 1)) != 0) return "my-fft needs a power of two, from 2 up";
  return nullptr;
}
