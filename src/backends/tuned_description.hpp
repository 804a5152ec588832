// A Problem in the library's terms.
#pragma once

#include "core/axes.hpp"
#include "onetrip/onetrip.h"

namespace cufft_bench {

// A workload's is that of a C2C on its data.
inline onetrip_transform description_of(const Problem& problem, unsigned flags) {
  onetrip_transform description{};
  description.kind = problem.kind == Kind::r2c   ? ONETRIP_R2C
                     : problem.kind == Kind::c2r ? ONETRIP_C2R
                     : has_walls(problem.kind)   ? ONETRIP_R2R
                                                 : ONETRIP_C2C;
  description.precision = problem.precision == Precision::f32   ? ONETRIP_F32
                          : problem.precision == Precision::f64 ? ONETRIP_F64
                          : problem.precision == Precision::f16 ? ONETRIP_F16
                                                                : ONETRIP_BF16;
  description.flags = flags | (problem.in_place() ? ONETRIP_IN_PLACE : 0);
  for (const Axis& axis : transformed_axes(problem))
    description.axes[description.rank++] = {axis.length, axis.input_stride, axis.output_stride};
  for (const Axis& axis : batch_axes(problem))
    description.batch_axes[description.batch_rank++] = {axis.length, axis.input_stride, axis.output_stride};
  return description;
}

// A convolution's has one tap, which is enough to plan or compile it.
inline onetrip_description whole_description_of(const Problem& problem, unsigned flags) {
  static constexpr double one[2]{1, 0};
  const bool convolves = problem.kind == Kind::convolve;
  const auto basis = static_cast<onetrip_basis>(
      has_walls(problem.kind) ? ONETRIP_DCT1 + static_cast<int>(problem.kind) - static_cast<int>(Kind::dct1)
                              : ONETRIP_FOURIER);
  return {sizeof(onetrip_description),
          description_of(problem, flags),
          nullptr,
          convolves ? one : nullptr,
          convolves ? 1 : 0,
          0,
          nullptr,
          nullptr,
          {basis, basis, basis},
          0};
}

}  // namespace cufft_bench
