// The work of accelerate's own kernels. Each job is what one thread does, so that the tests can run it on the host.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "fftmath/noise.hpp"
#include "onetrip/onetrip.h"

namespace cufft_bench::interpose {

// The input or the output of a transform. Its elements are numbered row by row, a row being the last transformed axis.
struct Values {
  static constexpr int max_axes = ONETRIP_MAX_RANK + ONETRIP_MAX_BATCH_RANK;

  void* data;
  onetrip_precision precision;
  bool real;
  int axes;
  std::int64_t lengths[max_axes];  // a row's comes first
  std::int64_t strides[max_axes];
  std::int64_t count;

  [[nodiscard]] HOST_DEVICE std::int64_t width() const { return lengths[0]; }

  [[nodiscard]] HOST_DEVICE std::int64_t offset(std::int64_t index) const {
    std::int64_t sum = 0;
    UNROLL
    for (int axis = 0; axis < max_axes; ++axis) {
      if (axis >= axes) break;
      sum += index % lengths[axis] * strides[axis];
      index /= lengths[axis];
    }
    return sum;
  }

  [[nodiscard]] HOST_DEVICE Complex<double> load(std::int64_t at) const {
    if (precision == ONETRIP_F32) return load_as<float, float>(at);
    if (precision == ONETRIP_F64) return load_as<double, double>(at);
    return precision == ONETRIP_F16 ? load_as<__half, float>(at) : load_as<__nv_bfloat16, float>(at);
  }

  HOST_DEVICE void store(std::int64_t at, Complex<double> value) const {
    if (precision == ONETRIP_F32) return store_as<float, float>(at, value);
    if (precision == ONETRIP_F64) return store_as<double, double>(at, value);
    return precision == ONETRIP_F16 ? store_as<__half, float>(at, value) : store_as<__nv_bfloat16, float>(at, value);
  }

 private:
  template <class Stored, class Real>
  [[nodiscard]] HOST_DEVICE Complex<double> load_as(std::int64_t at) const {
    if (real) return {static_cast<Real>(static_cast<const Stored*>(data)[at]), 0};
    const Complex<Stored> value = static_cast<const Complex<Stored>*>(data)[at];
    return {static_cast<Real>(value.re), static_cast<Real>(value.im)};
  }

  template <class Stored, class Real>
  HOST_DEVICE void store_as(std::int64_t at, Complex<double> value) const {
    const auto re = Stored(static_cast<Real>(value.re));
    if (real) {
      static_cast<Stored*>(data)[at] = re;
    } else {
      static_cast<Complex<Stored>*>(data)[at] = {re, Stored(static_cast<Real>(value.im))};
    }
  }
};

// Noise, by the place in memory, so that frames which overlap agree on it.
struct Fill {
  static constexpr const char* kernel = "fill";

  Values values;
  double inner;  // the weight of all but the two ends of a row

  HOST_DEVICE void operator()(std::int64_t thread, std::int64_t threads) const {
    for (std::int64_t index = thread; index < values.count; index += threads) {
      const bool at_edge = (index + 1) % values.width() < 2;
      const std::int64_t at = values.offset(index);
      values.store(at, (at_edge ? 1 : inner) * noise_point<double>(at));
    }
  }
};

// Each edge bin of a row becomes `own` times itself plus `other` times the one at the other edge.
struct MixEdges {
  static constexpr const char* kernel = "mix_edges";

  Values spectrum;
  double own;
  Complex<double> other;

  HOST_DEVICE void operator()(std::int64_t thread, std::int64_t threads) const {
    for (std::int64_t index = thread * spectrum.width(); index < spectrum.count; index += threads * spectrum.width()) {
      const std::int64_t first = spectrum.offset(index);
      const std::int64_t last = first + (spectrum.width() - 1) * spectrum.strides[0];
      const Complex<double> low = spectrum.load(first);
      const Complex<double> high = spectrum.load(last);
      spectrum.store(first, own * low + other * high);
      spectrum.store(last, own * high + other * low);
    }
  }
};

// Sums of squares, over the values that are finite in `theirs`.
struct Compare {
  static constexpr const char* kernel = "compare";

  struct Sums {
    double difference;
    double norm;
  };

  Values ours;
  Values theirs;  // laid out as `ours`
  Sums* sums;     // one for each thread

  HOST_DEVICE void operator()(std::int64_t thread, std::int64_t threads) const {
    Sums own{};
    const auto add = [&](double got, double expected) {
      if (!std::isfinite(expected)) return;
      own.difference += (got - expected) * (got - expected);
      own.norm += expected * expected;
    };
    for (std::int64_t index = thread; index < theirs.count; index += threads) {
      const std::int64_t at = theirs.offset(index);
      const Complex<double> got = ours.load(at);
      const Complex<double> expected = theirs.load(at);
      add(got.re, expected.re);
      add(got.im, expected.im);
    }
    sums[thread] = own;
  }
};

}  // namespace cufft_bench::interpose
