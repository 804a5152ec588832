#include "measure/data_kernels.hpp"

#include <algorithm>
#include <bit>

#include "cuda/launch.cuh"
#include "cuda/owners.hpp"
#include "fftmath/bits.hpp"

namespace cufft_bench {
namespace {

template <class Real>
__global__ void fill_kernel(Complex<Real>* data, std::int64_t points) {
  const std::int64_t index = cuda::thread_index();
  if (index < points) data[index] = input_point<Real>(index);
}

// One 16-byte access for each thread is the fastest copy on the cards measured, cudaMemcpyAsync included.
__global__ void copy_kernel(const uint4* from, uint4* to, std::int64_t bytes) {
  const std::int64_t index = cuda::thread_index();
  if (16 * index + 16 <= bytes) {
    to[index] = from[index];
  } else if (16 * index < bytes) {
    *reinterpret_cast<uint2*>(to + index) = *reinterpret_cast<const uint2*>(from + index);
  }
}

__global__ void read_kernel(uint4* zeros, std::int64_t count) {
  const std::int64_t index = cuda::thread_index();
  if (index >= count) return;
  const uint4 value = zeros[index];
  // Never true, but the compiler cannot know.
  if ((value.x | value.y | value.z | value.w) != 0) zeros[index] = {};
}

// A signal is cut into chunks, each summed by a team of neighbouring lanes.
struct ChecksumWork {
  static constexpr std::int64_t chunk_points = 4096;
  std::int64_t length;
  std::int64_t batch;
  std::int64_t chunks;
  int team;
  ChecksumSums* chunk_sums;  // only for signals of several chunks
  unsigned long long* first_bad;
};

__device__ ChecksumSums sum_over_team(ChecksumSums sums, int team) {
  for (int distance = team / 2; distance > 0; distance /= 2) {
    const auto other = [distance](double value) { return __shfl_xor_sync(~0U, value, distance); };
    sums = sums + ChecksumSums{{other(sums.mismatch.re), other(sums.mismatch.im)}, other(sums.input_energy)};
  }
  return sums;
}

template <class Real>
__global__ void sum_chunks_kernel(const Complex<Real>* output, Checksum checksum, ChecksumWork work) {
  const std::int64_t chunk = cuda::thread_index() / work.team;
  const std::int64_t signal = chunk / work.chunks;
  const int lane = threadIdx.x % work.team;
  const std::int64_t start = chunk % work.chunks * work.chunk_points;
  const std::int64_t end = signal < work.batch ? min(start + work.chunk_points, work.length) : 0;
  ChecksumSums sums{};
  for (std::int64_t position = start + lane; position < end; position += work.team) {
    sums = sums + Checksum::term(checksum.weights(position), output, signal * work.length + position);
  }
  sums = sum_over_team(sums, work.team);
  if (lane != 0 || signal >= work.batch) return;
  if (work.chunks > 1) {
    work.chunk_sums[chunk] = sums;
  } else if (!checksum.passes(sums)) {
    atomicMin(work.first_bad, signal);
  }
}

__global__ void sum_signals_kernel(Checksum checksum, ChecksumWork work) {
  const std::int64_t signal = cuda::thread_index() / work.team;
  const int lane = threadIdx.x % work.team;
  const std::int64_t end = signal < work.batch ? work.chunks : 0;
  ChecksumSums sums{};
  for (std::int64_t chunk = lane; chunk < end; chunk += work.team) {
    sums = sums + work.chunk_sums[signal * work.chunks + chunk];
  }
  sums = sum_over_team(sums, work.team);
  if (lane == 0 && signal < work.batch && !checksum.passes(sums)) atomicMin(work.first_bad, signal);
}

}  // namespace

void enqueue_fill_input(void* data, const Problem& problem, cudaStream_t stream) {
  with_real_type(problem.precision, [&]<class Real>(Real) {
    cuda::launch_threads(problem.points(), stream, fill_kernel<Real>, static_cast<Complex<Real>*>(data),
                         problem.points());
  });
}

void enqueue_copy(const void* from, void* to, std::size_t bytes, cudaStream_t stream) {
  cuda::launch_threads(ceil_div(bytes, sizeof(uint4)), stream, copy_kernel, static_cast<const uint4*>(from),
                       static_cast<uint4*>(to), static_cast<std::int64_t>(bytes));
}

void enqueue_read(void* zeros, std::size_t bytes, cudaStream_t stream) {
  const auto count = static_cast<std::int64_t>(bytes / sizeof(uint4));
  cuda::launch_threads(count, stream, read_kernel, static_cast<uint4*>(zeros), count);
}

std::optional<std::int64_t> find_bad_signal_on_card(const void* output, const Problem& problem,
                                                    const Checksum& checksum, cudaStream_t stream) {
  const std::int64_t chunks = ceil_div(problem.length, ChecksumWork::chunk_points);
  const Memory chunk_sums = cuda::allocate(chunks > 1 ? problem.batch * chunks * sizeof(ChecksumSums) : 0);
  unsigned long long first_bad = 0;
  const Memory result = cuda::allocate(sizeof first_bad);
  const ChecksumWork work{problem.length,
                          problem.batch,
                          chunks,
                          static_cast<int>(std::bit_floor(std::min<std::uint64_t>(problem.length, 32))),
                          static_cast<ChecksumSums*>(chunk_sums.get()),
                          static_cast<unsigned long long*>(result.get())};

  CUDA_CHECK(cudaMemsetAsync(result.get(), 0xFF, sizeof first_bad, stream));
  with_real_type(problem.precision, [&]<class Real>(Real) {
    cuda::launch_threads(problem.batch * chunks * work.team, stream, sum_chunks_kernel<Real>,
                         static_cast<const Complex<Real>*>(output), checksum, work);
  });
  if (chunks > 1) cuda::launch_threads(problem.batch * work.team, stream, sum_signals_kernel, checksum, work);
  CUDA_CHECK(cudaMemcpyAsync(&first_bad, result.get(), sizeof first_bad, cudaMemcpyDeviceToHost, stream));
  CUDA_CHECK(cudaStreamSynchronize(stream));
  if (first_bad == ~0ULL) return std::nullopt;
  return static_cast<std::int64_t>(first_bad);
}

}  // namespace cufft_bench
