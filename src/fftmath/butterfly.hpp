// The radix-2 butterfly from which every one of our transforms is built.
#pragma once

#include "fftmath/complex.hpp"

namespace fftmath {

template <class Real>
HOST_DEVICE Real twice_minus(Real a, Real b) {
#ifdef __CUDA_ARCH__
  return fma(Real{2}, a, -b);  // left to itself, the compiler makes it two additions
#else
  return 2 * a - b;
#endif
}

template <class Real>
HOST_DEVICE Complex<Real> twice_minus(Complex<Real> a, Complex<Real> b) {
  return {twice_minus(a.re, b.re), twice_minus(a.im, b.im)};
}

// (a, b) becomes (a + w b, a - w b) in six fused multiply-adds, since the difference is 2 a minus the sum.
template <class Real>
HOST_DEVICE void butterfly(Complex<Real>& a, Complex<Real>& b, Complex<Real> w) {
  const Complex<Real> sum{a.re + w.re * b.re - w.im * b.im, a.im + w.re * b.im + w.im * b.re};
  b = twice_minus(a, sum);
  a = sum;
}

// The same for w = 1.
template <class Real>
HOST_DEVICE void butterfly(Complex<Real>& a, Complex<Real>& b) {
  const Complex<Real> sum = a + b;
  b = a - b;
  a = sum;
}

}  // namespace fftmath
