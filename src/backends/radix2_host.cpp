// The textbook radix-2 algorithm on the CPU: the steps of the GPU's kernels, in loops.
#include "backends/backend.hpp"
#include "core/memory.hpp"
#include "fftmath/textbook.hpp"

namespace cufft_bench {
namespace {

template <class Real>
class HostRadix2Plan final : public Plan {
  using Value = Complex<Real>;

 public:
  explicit HostRadix2Plan(const Problem& problem) : problem_(problem) {
    require_power_of_two(problem);
    twiddles_ = allocate_host(workspace_bytes());
    fill_twiddle_table(static_cast<Value*>(twiddles_.get()), problem.length, problem.inverse());
  }

  void execute(const void* input, void* output, StreamHandle /*stream*/) override {
    const int stages = log2_of(problem_.length);
    const std::int64_t points = problem_.points();
    const auto* twiddles = static_cast<const Value*>(twiddles_.get());
    auto* data = static_cast<Value*>(output);
    for (std::int64_t point = 0; point < points; ++point) {
      bit_reversal_step(static_cast<const Value*>(input), data, stages, point);
    }
    for (int stage = 0; stage < stages; ++stage) {
      for (std::int64_t pair = 0; pair < points / 2; ++pair) butterfly_step(data, twiddles, stages, stage, pair);
    }
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return problem_.length / 2 * sizeof(Value); }

 private:
  Problem problem_;
  Memory twiddles_ = no_memory();
};

}  // namespace

Backend radix2_host_backend() {
  return {.name = "radix2", .device = DeviceKind::cpu, .plan = plan_in_precision<HostRadix2Plan>};
}

}  // namespace cufft_bench
