// FFTW on one thread of the CPU.
#include <fftw3.h>

#include <algorithm>

#include "core/backend.hpp"
#include "core/errors.hpp"
#include "core/memory.hpp"

namespace cufft_bench {
namespace {

// FFTW_MEASURE is what its users run, and unbounded it plans a long transform for minutes.
constexpr double planning_limit_seconds = 0.25;

// That function of FFTW in the precision `Real`.
#define FFTW_FUNCTION(name) std::get<std::is_same_v<Real, double> ? 1 : 0>(std::pair{&fftwf_##name, &fftw_##name})

// The distance between neighbours along each axis.
Position steps_of(const Array& array, const Shape& shape) {
  return {array.offset(0, shape.height(), 0), array.offset(0, 1, 0), array.offset(0, 0, 1)};
}

template <class Real>
class FftwPlan final : public Plan {
  using Point = Real[2];

 public:
  explicit FftwPlan(const Problem& problem) : kind_(problem.kind) {
    const Array input = problem.input();
    const Array output = problem.output();
    std::vector<fftw_iodim64> axes;
    for (int axis = 3 - problem.shape.rank; axis < 3; ++axis) {
      axes.push_back({problem.shape.axes.at(axis), steps_of(input, problem.shape).at(axis),
                      steps_of(output, problem.shape).at(axis)});
    }
    const fftw_iodim64 batch{problem.batch, input.distance, output.distance};

    // The planner overwrites its arrays, so it gets its own.
    const Memory first = allocate_host(input.span_bytes());
    const Memory second = problem.in_place() ? no_memory() : allocate_host(output.span_bytes());
    void* from = first.get();
    void* to = second ? second.get() : from;
    const auto plan = [&](auto function, auto... arrays_and_sign) {
      return function(problem.shape.rank, axes.data(), 1, &batch, arrays_and_sign..., FFTW_MEASURE);
    };
    // Otherwise a case's plan would depend on which cases ran before it.
    FFTW_FUNCTION(forget_wisdom)();
    FFTW_FUNCTION(set_timelimit)(planning_limit_seconds);
    if (kind_ == Kind::r2c) {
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
    if (kind_ == Kind::r2c) {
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
           .families = library_families(),
           .has_layouts = true}};
}

}  // namespace cufft_bench
