// Values in a case's buffers, whatever their precision and layout.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "core/axes.hpp"
#include "fftmath/complex.hpp"

namespace cufft_bench {

// `offset` counts elements.
HOST_DEVICE Complex<double> load_element(const Array& array, const void* data, std::int64_t offset) {
  const auto scalar = [&](std::int64_t at) -> double {
    if (array.precision == Precision::f32) return static_cast<const float*>(data)[at];
    if (array.precision == Precision::f64) return static_cast<const double*>(data)[at];
    if (array.precision == Precision::bf16) return __bfloat162float(static_cast<const __nv_bfloat16*>(data)[at]);
    return __half2float(static_cast<const __half*>(data)[at]);
  };
  return array.real ? Complex<double>{scalar(offset), 0} : Complex<double>{scalar(2 * offset), scalar(2 * offset + 1)};
}

HOST_DEVICE void store_element(const Array& array, void* data, std::int64_t offset, Complex<double> value) {
  const auto store = [&](auto re, auto im) {
    using Real = decltype(re);
    if (array.real) {
      static_cast<Real*>(data)[offset] = re;
    } else {
      static_cast<Complex<Real>*>(data)[offset] = {re, im};
    }
  };
  if (array.precision == Precision::f32) {
    store(static_cast<float>(value.re), static_cast<float>(value.im));
  } else if (array.precision == Precision::f64) {
    store(value.re, value.im);
  } else if (array.precision == Precision::bf16) {
    store(__float2bfloat16(static_cast<float>(value.re)), __float2bfloat16(static_cast<float>(value.im)));
  } else {
    store(__float2half(static_cast<float>(value.re)), __float2half(static_cast<float>(value.im)));
  }
}

// Where the points of each signal lie on one side of a problem.
class Addresses {
 public:
  Addresses(const Problem& problem, std::int64_t Axis::* stride) {
    const std::vector<Axis> axes = transformed_axes(problem);
    for (std::size_t axis = 0; axis < axes.size(); ++axis) steps_.at(3 - axes.size() + axis) = axes[axis].*stride;
    const std::vector<Axis> batches = batch_axes(problem);
    for (std::size_t axis = 0; axis < batches.size(); ++axis) {
      batch_lengths_.at(axis) = batches[axis].length;
      batch_steps_.at(axis) = batches[axis].*stride;
    }
  }

  [[nodiscard]] HOST_DEVICE std::int64_t offset(std::int64_t signal, const Position& at) const {
    std::int64_t sum = at[0] * steps_[0] + at[1] * steps_[1] + at[2] * steps_[2];
    UNROLL
    for (int axis = 2; axis > 0; --axis) {
      if (batch_lengths_[axis] == 1) continue;
      sum += signal % batch_lengths_[axis] * batch_steps_[axis];
      signal /= batch_lengths_[axis];
    }
    return sum + signal * batch_steps_[0];
  }

 private:
  Position steps_{};
  Position batch_lengths_{1, 1, 1};
  Position batch_steps_{};
};

// An output as complex signals of the whole shape, so that one check serves every kind of transform and layout.
class Output {
 public:
  Output(const Problem& problem, const void* data)
      : shape_(problem.signal_shape()),
        stored_width_(problem.kind == Kind::r2c || problem.kind == Kind::spectrogram ? shape_.width() / 2 + 1
                                                                                     : shape_.width()),
        array_(problem.output()),
        addresses_(problem, &Axis::output_stride),
        data_(data) {}

  [[nodiscard]] HOST_DEVICE Complex<double> at(std::int64_t signal, const Position& position) const {
    const bool stored = position[2] < stored_width_;
    const Complex<double> value =
        load_element(array_, data_, addresses_.offset(signal, stored ? position : shape_.mirrored(position)));
    return stored ? value : conjugate(value);
  }

  // By a point's number in the batch.
  [[nodiscard]] HOST_DEVICE Complex<double> at(std::int64_t index) const {
    return at(index / shape_.points(), shape_.position(index % shape_.points()));
  }

 private:
  Shape shape_;
  std::int64_t stored_width_;
  Array array_;
  Addresses addresses_;
  const void* data_;
};

}  // namespace cufft_bench
