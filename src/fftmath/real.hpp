// A real transform of 2 M points by way of a complex one of M, whose points are pairs of neighbouring reals.
#pragma once

#include "fftmath/complex.hpp"

namespace fftmath {

// Bin k of the real spectrum, from bins k and M - k of the complex one. `w` is exp(-2 pi i k / 2 M).
template <class Real>
HOST_DEVICE constexpr Complex<Real> untangle(Complex<Real> own, Complex<Real> mirror, Complex<Real> w) {
  return Real{0.5} * (own + conjugate(mirror) + times_minus_i(w) * (own - conjugate(mirror)));
}

// The way back: the conjugate of bin k of the complex spectrum, scaled for an unnormalised inverse of 2 M points.
template <class Real>
HOST_DEVICE constexpr Complex<Real> tangle_conjugate(Complex<Real> own, Complex<Real> mirror, Complex<Real> w) {
  return conjugate(own) + mirror + times_minus_i(w) * (conjugate(own) - mirror);
}

}  // namespace fftmath
