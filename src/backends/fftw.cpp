// FFTW on one thread of the CPU.
#include <fftw3.h>

#include "backends/backend.hpp"
#include "core/errors.hpp"
#include "core/memory.hpp"

namespace cufft_bench {
namespace {

// FFTW_MEASURE is what its users run, and unbounded it plans a long transform for minutes.
constexpr double planning_limit_seconds = 0.25;

template <class Real>
struct Api;

template <>
struct Api<float> {
  using Point = fftwf_complex;
  using Handle = fftwf_plan;
  static constexpr auto plan = fftwf_plan_guru64_dft;
  static constexpr auto execute = fftwf_execute_dft;
  static constexpr auto destroy = fftwf_destroy_plan;
  static constexpr auto set_timelimit = fftwf_set_timelimit;
  static constexpr auto forget_wisdom = fftwf_forget_wisdom;
};

template <>
struct Api<double> {
  using Point = fftw_complex;
  using Handle = fftw_plan;
  static constexpr auto plan = fftw_plan_guru64_dft;
  static constexpr auto execute = fftw_execute_dft;
  static constexpr auto destroy = fftw_destroy_plan;
  static constexpr auto set_timelimit = fftw_set_timelimit;
  static constexpr auto forget_wisdom = fftw_forget_wisdom;
};

template <class Real>
class FftwPlan final : public Plan {
  using Fftw = Api<Real>;
  using Point = typename Fftw::Point;

 public:
  explicit FftwPlan(const Problem& problem) {
    // The planner overwrites its arrays, so it gets its own.
    const Memory input = allocate_host(problem.input_bytes());
    const Memory output = problem.in_place() ? no_memory() : allocate_host(problem.input_bytes());
    const fftw_iodim64 signal{problem.length, 1, 1};
    const fftw_iodim64 batch{problem.batch, problem.length, problem.length};
    // Otherwise a case's plan would depend on which cases ran before it.
    Fftw::forget_wisdom();
    Fftw::set_timelimit(planning_limit_seconds);
    handle_ = Fftw::plan(1, &signal, 1, &batch, static_cast<Point*>(input.get()),
                         static_cast<Point*>(output ? output.get() : input.get()),
                         problem.inverse() ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_MEASURE);
    if (handle_ == nullptr) throw Unsupported("FFTW found no plan");
  }
  ~FftwPlan() override { Fftw::destroy(handle_); }

  void execute(const void* input, void* output, StreamHandle /*stream*/) override {
    Fftw::execute(handle_, static_cast<Point*>(const_cast<void*>(input)), static_cast<Point*>(output));
  }

 private:
  typename Fftw::Handle handle_ = nullptr;
};

}  // namespace

Backend fftw_backend() { return {.name = "fftw", .device = DeviceKind::cpu, .plan = plan_in_precision<FftwPlan>}; }

}  // namespace cufft_bench
