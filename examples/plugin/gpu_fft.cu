// Stockham's radix-2 FFT on the GPU. A block transforms one signal in shared memory.
#include <cuda_runtime.h>

#include <algorithm>
#include <climits>
#include <new>

#include "my_fft.hpp"

namespace {

constexpr int max_length = 4096;
constexpr int max_threads = 512;
constexpr int max_butterflies = max_length / 2 / max_threads;  // of one thread, in one stage

struct State {
  int length;
  int signals;
  int sign;
};

__global__ void __launch_bounds__(max_threads) transform(const float2* input, float2* output, int length, int sign) {
  extern __shared__ float2 points[];
  const size_t first = size_t{blockIdx.x} * length;
  const int half = length / 2;
  for (int point = threadIdx.x; point < length; point += blockDim.x) points[point] = input[first + point];

  for (int span = 1; span < length; span *= 2) {
    // Every thread reads its points before any overwrites them.
    float2 even[max_butterflies];
    float2 odd[max_butterflies];
    __syncthreads();
#pragma unroll
    for (int turn = 0; turn < max_butterflies; ++turn) {
      const int butterfly = threadIdx.x + turn * blockDim.x;
      if (butterfly >= half) break;
      even[turn] = points[butterfly];
      odd[turn] = points[butterfly + half];
    }
    __syncthreads();
#pragma unroll
    for (int turn = 0; turn < max_butterflies; ++turn) {
      const int butterfly = threadIdx.x + turn * blockDim.x;
      if (butterfly >= half) break;
      const int k = butterfly & (span - 1);
      float sine;
      float cosine;
      sincospif(static_cast<float>(sign * k) / span, &sine, &cosine);
      const float2 turned{odd[turn].x * cosine - odd[turn].y * sine, odd[turn].x * sine + odd[turn].y * cosine};
      points[2 * butterfly - k] = {even[turn].x + turned.x, even[turn].y + turned.y};
      points[2 * butterfly - k + span] = {even[turn].x - turned.x, even[turn].y - turned.y};
    }
  }
  __syncthreads();
  for (int point = threadIdx.x; point < length; point += blockDim.x) output[first + point] = points[point];
}

cufft_bench_status make_plan(const cufft_bench_problem* problem, cufft_bench_plan* plan, const char** reason) {
  *reason = why_unsupported(*problem);
  if (problem->axes[0].length > max_length) *reason = "my-fft holds at most 4096 points in shared memory";
  if (problem->signals > INT_MAX) *reason = "my-fft needs a block for each signal";
  if (*reason != nullptr) return CUFFT_BENCH_UNSUPPORTED;

  plan->state = new (std::nothrow)
      State{static_cast<int>(problem->axes[0].length), static_cast<int>(problem->signals), problem->sign};
  *reason = "my-fft cannot allocate its plan";
  return plan->state != nullptr ? CUFFT_BENCH_OK : CUFFT_BENCH_OUT_OF_MEMORY;
}

cufft_bench_status execute(void* opaque, const void* input, void* output, cudaStream_t stream, const char** reason) {
  const State& state = *static_cast<const State*>(opaque);
  transform<<<state.signals, std::min(state.length / 2, max_threads), state.length * sizeof(float2), stream>>>(
      static_cast<const float2*>(input), static_cast<float2*>(output), state.length, state.sign);
  const cudaError_t error = cudaGetLastError();
  if (error == cudaSuccess) return CUFFT_BENCH_OK;
  *reason = cudaGetErrorString(error);
  return CUFFT_BENCH_FAILED;
}

void destroy(void* state) { delete static_cast<State*>(state); }

}  // namespace

cufft_bench_backend gpu_backend() { return {"my-fft", "1.0", CUFFT_BENCH_CUDA, "C2C", make_plan, execute, destroy}; }
