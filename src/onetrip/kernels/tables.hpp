// The entries of a convolution's tables.
#pragma once

#include "fftmath/roots.hpp"

namespace onetrip {

// Bluestein's algorithm makes a DFT of any length a convolution between two products with exp(-pi i n^2 / length).
struct Chirp {
  std::int64_t length = 1;
  bool weighs_half_spectrum = false;  // each bin stands for its mirror image too

  HOST_DEVICE Complex<double> operator()(std::int64_t n) const {
    return (weighs_half_spectrum && n > 0 && 2 * n < length ? 2.0 : 1.0) * phase(-n * n, 2 * length);
  }
};

// What the signal is convolved with, as it lies in the window, divided by the window's length.
struct Response {
  std::int64_t window = 1;
  std::int64_t signal = 1;
  std::int64_t inputs = 1;
  std::int64_t outputs = 1;
  const Complex<double>* taps = nullptr;  // with none, it is the chirp's conjugate
  std::int64_t tap_count = 0;

  HOST_DEVICE Complex<double> operator()(std::int64_t place) const {
    const std::int64_t delay = place < outputs ? place : place - window;
    const std::int64_t tap = delay < 0 ? delay + signal : delay;
    if (delay <= -inputs || (taps != nullptr && tap >= tap_count)) return {0, 0};
    return 1.0 / static_cast<double>(window) * (taps != nullptr ? taps[tap] : conjugate(Chirp{signal}(delay)));
  }
};

// A spectrum in the order of a filter's table.
template <class Real>
struct Reordered {
  static constexpr int most_digits = 16;
  const Complex<Real>* spectrum = nullptr;
  std::int64_t length = 1;
  int digits = 0;
  std::int64_t sizes[most_digits]{};  // from the innermost
  std::int64_t weights[most_digits]{};

  HOST_DEVICE Complex<Real> operator()(std::int64_t index) const {
    std::int64_t frequency = 0;
    for (int i = 0; i < digits; index /= sizes[i++]) frequency += index % sizes[i] * weights[i];
    return spectrum[frequency % length];
  }
};

}  // namespace onetrip
