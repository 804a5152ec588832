// The example of docs/backends.md in version 0.1.0. It must build and work unchanged.
// The radix-2 FFT as a recursion.
#include "core/backend.hpp"
#include "fftmath/butterfly.hpp"
#include "fftmath/textbook.hpp"

namespace cufft_bench {
namespace {

template <class Real>
class RecursivePlan final : public Plan {
 public:
  explicit RecursivePlan(const Problem& problem) : problem_(problem) {
    require_powers_of_two(problem.shape);
    copy_.resize(problem.length());
    twiddles_.resize(problem.length() / 2);
    fill_twiddle_table(twiddles_.data(), problem.length(), problem.inverse());
  }

  void execute(const void* input, void* output, StreamHandle /*stream*/) override {
    for (std::int64_t first = 0; first < problem_.points(); first += problem_.length()) {
      // In place, the output is the input.
      std::copy_n(static_cast<const Complex<Real>*>(input) + first, copy_.size(), copy_.begin());
      transform(copy_.data(), static_cast<Complex<Real>*>(output) + first, 1);
    }
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return copy_.size() * sizeof(Complex<Real>); }

 private:
  void transform(const Complex<Real>* from, Complex<Real>* to, std::int64_t stride) const {
    const std::int64_t half = problem_.length() / stride / 2;
    *to = *from;
    if (half == 0) return;
    transform(from, to, 2 * stride);
    transform(from + stride, to + half, 2 * stride);
    for (std::int64_t k = 0; k < half; ++k) butterfly(to[k], to[k + half], twiddles_[k * stride]);
  }

  Problem problem_;
  std::vector<Complex<Real>> copy_;
  std::vector<Complex<Real>> twiddles_;
};

}  // namespace

std::vector<Backend> recursive_backends() {
  return {{.name = "recursive",
           .device = DeviceKind::cpu,
           .runs_by_default = false,
           .plan = plan_in_precision<RecursivePlan>}};
}

}  // namespace cufft_bench
