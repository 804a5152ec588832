#include "measure/check_kernels.hpp"

#include <algorithm>
#include <bit>

#include "cuda/launch.cuh"
#include "cuda/owners.hpp"
#include "fftmath/bits.hpp"
#include "measure/direct_check.hpp"

namespace cufft_bench {
namespace {

__global__ void gather_kernel(Output output, const std::int64_t* indices, Complex<double>* values, std::int64_t count) {
  if (cuda::thread_index() < count) values[cuda::thread_index()] = output.at(indices[cuda::thread_index()]);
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

__device__ CheckSums sum_over_team(CheckSums sums, int team) {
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

}  // namespace

std::vector<Complex<double>> gather_on_card(const void* output, const Problem& problem,
                                            std::span<const std::int64_t> indices, cudaStream_t stream) {
  std::vector<Complex<double>> values(indices.size());
  const std::size_t value_bytes = std::span(values).size_bytes();
  const Memory memory = cuda::allocate(value_bytes + indices.size_bytes());
  auto* card_values = static_cast<Complex<double>*>(memory.get());
  auto* card_indices = reinterpret_cast<std::int64_t*>(card_values + values.size());
  CUDA_CHECK(cudaMemcpyAsync(card_indices, indices.data(), indices.size_bytes(), cudaMemcpyHostToDevice, stream));
  cuda::launch_threads(std::ssize(indices), stream, gather_kernel, Output(problem, output), card_indices, card_values,
                       std::ssize(indices));
  CUDA_CHECK(cudaMemcpyAsync(values.data(), card_values, value_bytes, cudaMemcpyDeviceToHost, stream));
  CUDA_CHECK(cudaStreamSynchronize(stream));
  return values;
}

std::optional<std::int64_t> find_bad_signal_on_card(const void* output, const Problem& problem, double tolerance,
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
  with_check(problem, tolerance, [&]<class Check>(const Check& check) {
    cuda::launch_threads(problem.signals() * chunks * work.team, stream, sum_chunks_kernel<Check>,
                         Output(problem, output), check, work);
    if (chunks > 1) cuda::launch_threads(problem.signals() * work.team, stream, sum_signals_kernel<Check>, check, work);
  });
  CUDA_CHECK(cudaMemcpyAsync(&first_bad, result.get(), sizeof first_bad, cudaMemcpyDeviceToHost, stream));
  CUDA_CHECK(cudaStreamSynchronize(stream));
  if (first_bad == ~0ULL) return std::nullopt;
  return static_cast<std::int64_t>(first_bad);
}

}  // namespace cufft_bench
