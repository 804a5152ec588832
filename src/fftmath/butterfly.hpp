// The radix-2 butterfly from which every one of our transforms is built.
#pragma once

#include "fftmath/complex.hpp"

namespace cufft_bench {

// (a, b) becomes (a + w b, a - w b) in six fused multiply-adds, since the difference is 2 a minus the sum.
template <class Real>
HOST_DEVICE void butterfly(Complex<Real>& a, Complex<Real>& b, Complex<Real> w) {
  const Complex<Real> sum{a.re + w.re * b.re - w.im * b.im, a.im + w.re * b.im + w.im * b.re};
  b = {Real{2} * a.re - sum.re, Real{2} * a.im - sum.im};
  a = sum;
}

// The same for w = 1.
template <class Real>
HOST_DEVICE void butterfly(Complex<Real>& a, Complex<Real>& b) {
  const Complex<Real> sum = a + b;
  b = a - b;
  a = sum;
}

}  // namespace cufft_bench
