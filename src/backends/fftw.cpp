// FFTW on one thread of the CPU.
#include <fftw3.h>

#include <algorithm>

#include "core/axes.hpp"
#include "core/backend.hpp"
#include "core/errors.hpp"
#include "core/memory.hpp"
#include "verify/wall_reference.hpp"

namespace cufft_bench {
namespace {

// FFTW_MEASURE is what its users run, and unbounded it plans a long transform for minutes.
constexpr double planning_limit_seconds = 0.25;

// That function of FFTW in the precision `Real`.
#define FFTW_FUNCTION(name) std::get<std::is_same_v<Real, double> ? 1 : 0>(std::pair{&fftwf_##name, &fftw_##name})

std::vector<fftw_iodim64> dimensions_of(const std::vector<Axis>& axes) {
  std::vector<fftw_iodim64> dimensions;
  dimensions.reserve(axes.size());
  for (const Axis& axis : axes) dimensions.push_back({axis.length, axis.input_stride, axis.output_stride});
  return dimensions;
}

template <class Real>
class FftwPlan final : public Plan {
  using Point = Real[2];

 public:
  explicit FftwPlan(const Problem& problem) : kind_(problem.kind) {
    const std::vector<fftw_iodim64> axes = dimensions_of(transformed_axes(problem));
    const std::vector<fftw_iodim64> batches = dimensions_of(batch_axes(problem));

    // The planner overwrites its arrays, so it gets its own.
    const Memory first = allocate_host(problem.input().span_bytes());
    const Memory second = problem.in_place() ? no_memory() : allocate_host(problem.output().span_bytes());
    void* from = first.get();
    void* to = second ? second.get() : from;
    const auto plan = [&](auto function, auto... arrays_and_sign) {
      return function(static_cast<int>(axes.size()), axes.data(), static_cast<int>(batches.size()), batches.data(),
                      arrays_and_sign..., FFTW_MEASURE);
    };
    // Otherwise a case's plan would depend on which cases ran before it.
    FFTW_FUNCTION(forget_wisdom)();
    FFTW_FUNCTION(set_timelimit)(planning_limit_seconds);
    if (has_walls(kind_)) {
      const std::vector kinds(axes.size(), fftw_kind_of(kind_));
      handle_ = plan(FFTW_FUNCTION(plan_guru64_r2r), reals(from), reals(to), kinds.data());
    } else if (kind_ == Kind::r2c) {
      handle_ = plan(FFTW_FUNCTION(plan_guru64_dft_r2c), reals(from), points(to));
    } else if (kind_ == Kind::c2r) {
      handle_ = plan(FFTW_FUNCTION(plan_guru64_dft_c2r), points(from), reals(to));
    } else {
      handle_ = plan(FFTW_FUNCTION(plan_guru64_dft), points(from), points(to),
                     problem.inverse() ? FFTW_BACKWARD : FFTW_FORWARD);
    }
    if (handle_ == nullptr) throw Unsupported("FFTW found no plan");
  }
  ~FftwPlan() override { FFTW_FUNCTION(destroy_plan)(handle_); }

  void execute(const void* input, void* output, StreamHandle /*stream*/) override {
    if (has_walls(kind_)) {
      FFTW_FUNCTION(execute_r2r)(handle_, reals(input), reals(output));
    } else if (kind_ == Kind::r2c) {
      FFTW_FUNCTION(execute_dft_r2c)(handle_, reals(input), points(output));
    } else if (kind_ == Kind::c2r) {
      FFTW_FUNCTION(execute_dft_c2r)(handle_, points(input), reals(output));
    } else {
      FFTW_FUNCTION(execute_dft)(handle_, points(input), points(output));
    }
  }

 private:
  static Real* reals(const void* data) { return static_cast<Real*>(const_cast<void*>(data)); }
  static Point* points(const void* data) { return static_cast<Point*>(const_cast<void*>(data)); }

  Kind kind_;
  std::conditional_t<std::is_same_v<Real, double>, fftw_plan, fftwf_plan> handle_ = nullptr;
};

}  // namespace

std::vector<Backend> fftw_backends() {
  return {{.name = "fftw",
           .device = DeviceKind::cpu,
           .plan = plan_in_precision<FftwPlan>,
           .families = library_families(true),
           .has_layouts = true,
           .has_any_strides = true}};
}

}  // namespace cufft_bench
