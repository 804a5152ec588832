// The textbook radix-2 algorithm on the GPU: a bit-reversal kernel, then one launch of butterflies for each stage.
// Every launch reads and writes all the data, which is what `tuned` avoids.
#include "backends/backend.hpp"
#include "cuda/launch.cuh"
#include "cuda/owners.hpp"
#include "fftmath/textbook.hpp"

namespace cufft_bench {
namespace {

template <class Real>
__global__ void bit_reversal_kernel(const Complex<Real>* input, Complex<Real>* output, int log2_length,
                                    std::int64_t points) {
  const std::int64_t point = cuda::thread_index();
  if (point < points) bit_reversal_step(input, output, log2_length, point);
}

template <class Real>
__global__ void butterfly_kernel(Complex<Real>* data, const Complex<Real>* twiddles, int log2_length, int stage,
                                 std::int64_t pairs) {
  const std::int64_t pair = cuda::thread_index();
  if (pair < pairs) butterfly_step(data, twiddles, log2_length, stage, pair);
}

template <class Real>
class Radix2Plan final : public Plan {
  using Value = Complex<Real>;

 public:
  explicit Radix2Plan(const Problem& problem) : problem_(problem) {
    require_power_of_two(problem);
    twiddles_ = cuda::allocate(workspace_bytes());
    const Memory table = allocate_host(workspace_bytes());
    fill_twiddle_table(static_cast<Value*>(table.get()), problem.length, problem.inverse());
    CUDA_CHECK(cudaMemcpy(twiddles_.get(), table.get(), workspace_bytes(), cudaMemcpyHostToDevice));
  }

  void execute(const void* input, void* output, StreamHandle stream) override {
    const int stages = log2_of(problem_.length);
    const std::int64_t points = problem_.points();
    const auto* twiddles = static_cast<const Value*>(twiddles_.get());
    auto* data = static_cast<Value*>(output);
    cuda::launch_threads(points, stream, bit_reversal_kernel<Real>, static_cast<const Value*>(input), data, stages,
                         points);
    for (int stage = 0; stage < stages; ++stage) {
      cuda::launch_threads(points / 2, stream, butterfly_kernel<Real>, data, twiddles, stages, stage, points / 2);
    }
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return problem_.length / 2 * sizeof(Value); }

 private:
  Problem problem_;
  Memory twiddles_ = no_memory();
};

}  // namespace

Backend radix2_backend() { return {.name = "radix2", .plan = plan_in_precision<Radix2Plan>}; }

}  // namespace cufft_bench
