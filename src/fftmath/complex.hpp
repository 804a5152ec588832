// Complex arithmetic that compiles for the host and the device alike.
#pragma once

#include "fftmath/portable.hpp"

namespace fftmath {

// Aligned to its size, so that one instruction loads it.
template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real re;
  Real im;
};

template <class Real>
HOST_DEVICE constexpr Complex<Real> operator+(Complex<Real> a, Complex<Real> b) {
  return {a.re + b.re, a.im + b.im};
}

template <class Real>
HOST_DEVICE constexpr Complex<Real> operator-(Complex<Real> a, Complex<Real> b) {
  return {a.re - b.re, a.im - b.im};
}

template <class Real>
HOST_DEVICE constexpr Complex<Real> operator*(Complex<Real> a, Complex<Real> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class Real>
HOST_DEVICE constexpr Complex<Real> operator*(Real factor, Complex<Real> z) {
  return {factor * z.re, factor * z.im};
}

template <class Real>
HOST_DEVICE constexpr Complex<Real> conjugate(Complex<Real> z) {
  return {z.re, -z.im};
}

template <class Real>
HOST_DEVICE constexpr Real squared_modulus(Complex<Real> z) {
  return z.re * z.re + z.im * z.im;
}

template <class Real>
HOST_DEVICE constexpr Complex<Real> times_minus_i(Complex<Real> z) {
  return {z.im, -z.re};
}

template <class To, class From>
HOST_DEVICE constexpr Complex<To> complex_cast(Complex<From> z) {
  return {static_cast<To>(z.re), static_cast<To>(z.im)};
}

}  // namespace fftmath
