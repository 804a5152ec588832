// The input of a case, as a function of the position: noise, with the symmetry or scale that the case needs.
#pragma once

#include <cmath>

#include "fftmath/noise.hpp"
#include "verify/stored.hpp"

namespace cufft_bench {

class Input {
 public:
  explicit Input(const Problem& problem)
      : shape_(problem.signal_shape()),
        stored_(shape_),
        kind_(problem.kind),
        array_(problem.input()),
        addresses_(problem, &Axis::input_stride),
        overlaps_(problem.input_overlaps()),
        in_order_(array_.dense() && problem.transforms_every_axis() && kind_ != Kind::c2r),
        // A transform grows noise by the root of the length. Starting as far below 1 keeps both ends within f16.
        half_scale_(std::exp2(-std::floor(std::log2(static_cast<float>(problem.length())) / 4))) {
    if (kind_ == Kind::c2r) stored_.axes[2] = shape_.width() / 2 + 1;
  }

  // Over the whole shape: also the bins that the input of C2R leaves out.
  [[nodiscard]] HOST_DEVICE Complex<double> at(std::int64_t signal, const Position& position) const {
    // Frames that share an element must agree on its value.
    if (overlaps_) return noise(addresses_.offset(signal, position));
    const std::int64_t first = signal * shape_.points();
    const std::int64_t own = shape_.index(position);
    if (kind_ != Kind::c2r) return noise(first + own);

    // The spectrum of a real signal is Hermitian.
    const std::int64_t mirror = shape_.index(shape_.mirrored(position));
    const Complex<double> value = noise(first + (own < mirror ? own : mirror));
    return {value.re, own < mirror ? value.im : own > mirror ? -value.im : 0};
  }

  // Stores the `number`th of elements().
  HOST_DEVICE void fill(void* data, std::int64_t number) const {
    // This runs before every sample in place, and the common case needs no division.
    if (in_order_) return store_element(array_, data, number, noise(number));
    const std::int64_t signal = number / stored_.points();
    const Position position = stored_.position(number % stored_.points());
    store_element(array_, data, addresses_.offset(signal, position), at(signal, position));
  }

  [[nodiscard]] std::int64_t elements() const { return array_.elements(); }

 private:
  [[nodiscard]] HOST_DEVICE Complex<double> noise(std::int64_t index) const {
    Complex<double> value{};
    if (array_.precision == Precision::f64) {
      value = noise_point<double>(index);
    } else if (const auto single = noise_point<float>(index); array_.precision == Precision::f32) {
      value = complex_cast<double>(single);
    } else if (array_.precision == Precision::bf16) {
      value = {__bfloat162float(__float2bfloat16(single.re)), __bfloat162float(__float2bfloat16(single.im))};
    } else {
      value = {__half2float(__float2half(half_scale_ * single.re)),
               __half2float(__float2half(half_scale_ * single.im))};
    }
    return {value.re, array_.real ? 0 : value.im};
  }

  Shape shape_;
  Shape stored_;
  Kind kind_;
  Array array_;
  Addresses addresses_;
  bool overlaps_;
  bool in_order_;
  float half_scale_;
};

}  // namespace cufft_bench
