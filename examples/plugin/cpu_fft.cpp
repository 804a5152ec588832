// Stockham's radix-2 FFT on the CPU. Each stage reads one buffer and writes another, so no bits need reversing.
#include <algorithm>
#include <cmath>
#include <complex>
#include <memory>
#include <new>
#include <vector>

#include "my_fft.hpp"

namespace {

using Point = std::complex<float>;

struct State {
  int64_t length = 0;
  int64_t signals = 0;
  std::vector<Point> twiddles;
  std::vector<Point> scratch;  // two signals
};

cufft_bench_status make_plan(const cufft_bench_problem* problem, cufft_bench_plan* plan, const char** reason) try {
  *reason = why_unsupported(*problem);
  if (*reason != nullptr) return CUFFT_BENCH_UNSUPPORTED;

  auto state = std::make_unique<State>();
  state->length = problem->axes[0].length;
  state->signals = problem->signals;
  state->scratch.resize(2 * state->length);
  const double step = problem->sign * 2 * std::acos(-1.0) / state->length;
  for (int64_t k = 0; k < state->length / 2; ++k) state->twiddles.emplace_back(std::polar(1.0, step * k));

  plan->workspace_bytes = state->scratch.size() * sizeof(Point);
  plan->state = state.release();
  return CUFFT_BENCH_OK;
} catch (const std::bad_alloc&) {
  // No exception may cross the C interface.
  *reason = "my-fft cannot allocate its tables";
  return CUFFT_BENCH_OUT_OF_MEMORY;
}

// Joins pairs of transforms of `span` points into transforms of twice as many.
void run_stage(const State& state, int64_t span, const Point* from, Point* to) {
  const int64_t half = state.length / 2;
  const int64_t twiddle_step = half / span;
  for (int64_t first = 0; first < half; first += span) {
    for (int64_t k = 0; k < span; ++k) {
      const Point even = from[first + k];
      const Point odd = from[first + k + half] * state.twiddles[k * twiddle_step];
      to[2 * first + k] = even + odd;
      to[2 * first + k + span] = even - odd;
    }
  }
}

cufft_bench_status execute(void* opaque, const void* input, void* output, CUstream_st* /*stream*/,
                           const char** /*reason*/) {
  State& state = *static_cast<State*>(opaque);
  for (int64_t signal = 0; signal < state.signals; ++signal) {
    const Point* from = static_cast<const Point*>(input) + signal * state.length;
    Point* to = state.scratch.data();
    Point* spare = to + state.length;
    for (int64_t span = 1; span < state.length; span *= 2) {
      run_stage(state, span, from, to);
      from = to;
      std::swap(to, spare);
    }
    std::copy_n(from, state.length, static_cast<Point*>(output) + signal * state.length);
  }
  return CUFFT_BENCH_OK;
}

void destroy(void* state) { delete static_cast<State*>(state); }

}  // namespace

cufft_bench_backend cpu_backend() { return {"my-fft", "1.0", CUFFT_BENCH_CPU, "C2C", make_plan, execute, destroy}; }
