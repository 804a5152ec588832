#include "verify/wall_reference.hpp"

#include "verify/input.hpp"

namespace cufft_bench {
namespace {

template <class Wide>
Reference reference_in(const Problem& problem, auto make_plan, auto execute, auto destroy) {
  const Shape shape = problem.signal_shape();
  const Input input(problem);
  const std::vector<int> lengths(shape.axes.end() - shape.rank, shape.axes.end());
  const std::vector kinds(shape.rank, fftw_kind_of(problem.kind));
  std::vector<Wide> points(shape.points());
  const auto plan = make_plan(shape.rank, lengths.data(), points.data(), points.data(), kinds.data(), FFTW_ESTIMATE);
  Reference reference;
  for (const std::int64_t signal : sampled_signals(problem)) {
    for (std::int64_t point = 0; point < shape.points(); ++point)
      points[point] = input.at(signal, shape.position(point)).re;
    execute(plan);
    reference.add_signal(problem, signal, [&](std::int64_t point) { return Complex<long double>{points[point], 0}; });
  }
  destroy(plan);
  return reference;
}

}  // namespace

fftw_r2r_kind fftw_kind_of(Kind kind) {
  constexpr std::array kinds{FFTW_REDFT00, FFTW_REDFT10, FFTW_REDFT01, FFTW_REDFT11,
                             FFTW_RODFT00, FFTW_RODFT10, FFTW_RODFT01, FFTW_RODFT11};
  return kinds.at(static_cast<int>(kind) - static_cast<int>(Kind::dct1));
}

Reference wall_reference(const Problem& problem) {
  if (problem.precision == Precision::f64)
    return reference_in<long double>(problem, fftwl_plan_r2r, fftwl_execute, fftwl_destroy_plan);
  return reference_in<double>(problem, fftw_plan_r2r, fftw_execute, fftw_destroy_plan);
}

}  // namespace cufft_bench
