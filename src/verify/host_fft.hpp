// FFTW for references, in double or long double.
#pragma once

#include <fftw3.h>

#include <type_traits>
#include <vector>

#include "verify/input.hpp"
#include "verify/reference.hpp"

namespace cufft_bench {

template <class Wide>
void transform_on_host(std::vector<Complex<Wide>>& points, const Shape& shape, bool inverse) {
  const auto run = [&](auto make_plan, auto execute, auto destroy) {
    auto* data = reinterpret_cast<Wide(*)[2]>(points.data());
    const auto plan =
        make_plan(static_cast<int>(shape.axes[0]), static_cast<int>(shape.axes[1]), static_cast<int>(shape.axes[2]),
                  data, data, inverse ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_ESTIMATE);
    execute(plan);
    destroy(plan);
  };
  if constexpr (std::is_same_v<Wide, double>) {
    run(fftw_plan_dft_3d, fftw_execute, fftw_destroy_plan);
  } else {
    run(fftwl_plan_dft_3d, fftwl_execute, fftwl_destroy_plan);
  }
}

// From the spectra of the sampled signals, after `change` has had each as a vector of Complex.
template <class Change>
Reference reference_through_fftw(const Problem& problem, const Change& change) {
  const Shape shape = problem.signal_shape();
  const Input input(problem);
  Reference reference;
  const auto add_in = [&]<class Wide>(Wide) {
    std::vector<Complex<Wide>> points(shape.points());
    for (const std::int64_t signal : sampled_signals(problem)) {
      for (std::int64_t point = 0; point < shape.points(); ++point) {
        points[point] = complex_cast<Wide>(input.at(signal, shape.position(point)));
      }
      transform_on_host(points, shape, problem.inverse());
      change(points);
      reference.add_signal(problem, signal,
                           [&](std::int64_t point) { return complex_cast<long double>(points[point]); });
    }
  };
  problem.precision == Precision::f64 ? add_in(0.0L) : add_in(0.0);
  return reference;
}

}  // namespace cufft_bench
