// Values in a case's buffers, whatever their precision and layout.
#pragma once

#include <cuda_fp16.h>

#include "core/problem.hpp"
#include "fftmath/complex.hpp"

namespace cufft_bench {

// `offset` counts elements.
HOST_DEVICE Complex<double> load_element(const Array& array, const void* data, std::int64_t offset) {
  const auto scalar = [&](std::int64_t at) -> double {
    if (array.precision == Precision::f32) return static_cast<const float*>(data)[at];
    if (array.precision == Precision::f64) return static_cast<const double*>(data)[at];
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
  } else {
    store(__float2half(static_cast<float>(value.re)), __float2half(static_cast<float>(value.im)));
  }
}

// An output as complex signals of the problem's whole shape, so that one check serves every kind of transform.
class Output {
 public:
  Output(const Problem& problem, const void* data) : shape_(problem.shape), array_(problem.output()), data_(data) {}

  [[nodiscard]] HOST_DEVICE Complex<double> at(std::int64_t signal, const Position& position) const {
    const bool stored = position[2] < array_.width;
    const Position place = stored ? position : shape_.mirrored(position);
    const Complex<double> value = load_element(array_, data_, array_.offset(signal, shape_.row(place), place[2]));
    return stored ? value : conjugate(value);
  }

  // By a point's number in the batch.
  [[nodiscard]] HOST_DEVICE Complex<double> at(std::int64_t index) const {
    return at(index / shape_.points(), shape_.position(index % shape_.points()));
  }

 private:
  Shape shape_;
  Array array_;
  const void* data_;
};

}  // namespace cufft_bench
