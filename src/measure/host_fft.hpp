// FFTW for references, in double or long double.
#pragma once

#include <fftw3.h>

#include <type_traits>
#include <vector>

#include "core/shape.hpp"
#include "fftmath/complex.hpp"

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

}  // namespace cufft_bench
