// Fills and checks every signal of a batch, as loops on the host or kernels on a card.
#pragma once

#include <algorithm>
#include <bit>

#include "cuda/for_each.cuh"
#include "cuda/owners.hpp"
#include "fftmath/bits.hpp"
#include "verify/checksum.hpp"
#include "verify/truth.hpp"

namespace cufft_bench {

template <class Source>
struct FillElement {
  Source source;
  void* data;

  HOST_DEVICE void operator()(std::int64_t number) const { source.fill(data, number); }
};

template <class Source>
void fill_with(const Problem& problem, void* input, Queue queue) {
  const Source source(problem);
  for_each_index(queue.device, source.elements(), queue.stream, FillElement<Source>{source, input});
}

// A signal is cut into chunks, each summed by a team of neighbouring lanes.
struct CheckWork {
  static constexpr std::int64_t chunk_points = 4096;
  Shape shape;
  std::int64_t batch;
  std::int64_t chunks;
  int team;
  CheckSums* chunk_sums;  // only for signals of several chunks
  unsigned long long* first_bad;
};

__device__ inline CheckSums sum_over_team(CheckSums sums, int team) {
  for (int distance = team / 2; distance > 0; distance /= 2) {
    const auto other = [distance](double value) { return __shfl_xor_sync(~0U, value, distance); };
    sums = sums + CheckSums{{other(sums.mismatch.re), other(sums.mismatch.im)}, other(sums.energy)};
  }
  return sums;
}

template <class Check>
__global__ void sum_chunks_kernel(Output output, Check check, CheckWork work) {
  const std::int64_t chunk = cuda::thread_index() / work.team;
  const std::int64_t signal = chunk / work.chunks;
  const int lane = threadIdx.x % work.team;
  const std::int64_t start = chunk % work.chunks * work.chunk_points;
  const std::int64_t end = signal < work.batch ? min(start + work.chunk_points, work.shape.points()) : 0;
  CheckSums sums{};
  for (std::int64_t point = start + lane; point < end; point += work.team) {
    const Position at = work.shape.position(point);
    sums = sums + check.term(check.weights(at), output, signal, at);
  }
  sums = sum_over_team(sums, work.team);
  if (lane != 0 || signal >= work.batch) return;
  if (work.chunks > 1) {
    work.chunk_sums[chunk] = sums;
  } else if (!check.passes(sums)) {
    atomicMin(work.first_bad, signal);
  }
}

template <class Check>
__global__ void sum_signals_kernel(Check check, CheckWork work) {
  const std::int64_t signal = cuda::thread_index() / work.team;
  const int lane = threadIdx.x % work.team;
  const std::int64_t end = signal < work.batch ? work.chunks : 0;
  CheckSums sums{};
  for (std::int64_t chunk = lane; chunk < end; chunk += work.team) {
    sums = sums + work.chunk_sums[signal * work.chunks + chunk];
  }
  sums = sum_over_team(sums, work.team);
  if (lane == 0 && signal < work.batch && !check.passes(sums)) atomicMin(work.first_bad, signal);
}

template <class Check>
std::optional<std::int64_t> first_bad_signal_on_card(const Output& output, const Problem& problem, const Check& check,
                                                     cudaStream_t stream) {
  const std::int64_t chunks = ceil_div(problem.length(), CheckWork::chunk_points);
  const Memory chunk_sums = cuda::allocate(chunks > 1 ? problem.signals() * chunks * sizeof(CheckSums) : 0);
  unsigned long long first_bad = 0;
  const Memory result = cuda::allocate(sizeof first_bad);
  const CheckWork work{problem.signal_shape(),
                       problem.signals(),
                       chunks,
                       static_cast<int>(std::bit_floor(std::min<std::uint64_t>(problem.length(), 32))),
                       static_cast<CheckSums*>(chunk_sums.get()),
                       static_cast<unsigned long long*>(result.get())};

  CUDA_CHECK(cudaMemsetAsync(result.get(), 0xFF, sizeof first_bad, stream));
  cuda::launch_threads(work.batch * chunks * work.team, stream, sum_chunks_kernel<Check>, output, check, work);
  if (chunks > 1) cuda::launch_threads(work.batch * work.team, stream, sum_signals_kernel<Check>, check, work);
  CUDA_CHECK(cudaMemcpyAsync(&first_bad, result.get(), sizeof first_bad, cudaMemcpyDeviceToHost, stream));
  CUDA_CHECK(cudaStreamSynchronize(stream));
  if (first_bad == ~0ULL) return std::nullopt;
  return static_cast<std::int64_t>(first_bad);
}

// Short partial sums keep the checksum's own rounding below that of a transform in fp64.
template <class Check>
std::optional<std::int64_t> first_bad_signal_on_host(const Output& output, const Problem& problem, const Check& check) {
  constexpr std::int64_t chunk = CheckWork::chunk_points;
  const Shape shape = problem.signal_shape();
  const std::int64_t signals = problem.signals();
  std::vector<CheckSums> totals(shape.points() > chunk ? signals : 0);
  std::vector<std::pair<Position, typename Check::Weights>> points;
  for (std::int64_t start = 0; start < shape.points(); start += chunk) {
    const std::int64_t end = std::min(start + chunk, shape.points());
    points.clear();
    for (std::int64_t point = start; point < end; ++point) {
      const Position at = shape.position(point);
      points.emplace_back(at, check.weights(at));
    }
    for (std::int64_t signal = 0; signal < signals; ++signal) {
      CheckSums sums{};
      for (const auto& [at, weights] : points) sums = sums + check.term(weights, output, signal, at);
      if (!totals.empty()) sums = totals[signal] = totals[signal] + sums;
      if (end == shape.points() && !check.passes(sums)) return signal;
    }
  }
  return std::nullopt;
}

template <class Check>
std::optional<std::int64_t> find_bad_signal_with(const Problem& problem, const void* output, double tolerance,
                                                 Queue queue) {
  const Check check(problem, tolerance);
  if (queue.device == DeviceKind::cpu) return first_bad_signal_on_host({problem, output}, problem, check);
  return first_bad_signal_on_card({problem, output}, problem, check, queue.stream);
}

}  // namespace cufft_bench
