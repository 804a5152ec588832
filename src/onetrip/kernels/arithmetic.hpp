// The value of one operation of an expression.
#pragma once

#include "fftmath/roots.hpp"
#include "onetrip/kernels/memory.hpp"

namespace onetrip {

#ifndef __CUDACC__
using std::atan2, std::copysign, std::erf, std::exp, std::fabs, std::floor, std::fmax, std::log, std::log1p, std::pow,
    std::sqrt, std::tanh;
#endif

// A power of two that brings the larger part of a number near 1, so that its square stays finite, and the way back.
template <class Real>
struct Scaling {
  Real down;
  Real up;

  HOST_DEVICE explicit Scaling(Complex<Real> z) {
    const Real larger = fmax(fabs(z.re), fabs(z.im));
    constexpr int shift = 8 * sizeof(Real) - (sizeof(Real) == sizeof(float) ? 9 : 12);
    using Bits = typename Either<sizeof(Real) == sizeof(float), std::uint64_t, unsigned>::Type;
    constexpr Bits exponents = ~Bits{0} >> 1 >> shift;
    // Without its two lowest bits, the exponent leaves both factors normal.
    const Bits bits = same_bits<Bits>(larger) & (exponents - 3) << shift;
    down = same_bits<Real>(((exponents - 2) << shift) - bits);
    up = same_bits<Real>(bits | Bits{1} << shift);
  }
};

// These two are within an ulp or two, and spare the exact forms' branches. The number is near 1, or 0.
HOST_DEVICE double root_near_1(double x) { return sqrt(x); }
HOST_DEVICE float root_near_1(float x) {
#ifdef __CUDA_ARCH__
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return sqrtf(x);
#endif
}

HOST_DEVICE double reciprocal_of(double x) { return 1 / x; }
HOST_DEVICE float reciprocal_of(float x) {
#ifdef __CUDA_ARCH__
  asm("rcp.approx.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return 1 / x;
#endif
}

template <class Real>
HOST_DEVICE Real magnitude(Complex<Real> z) {
  const Scaling<Real> scaling(z);
  return scaling.up * root_near_1(squared_modulus(scaling.down * z));
}

HOST_DEVICE Complex<double> rotation_by(double angle) { return {cos(angle), sin(angle)}; }

// Whole turns are taken off in f64, which is exact for any angle that f32 still resolves.
HOST_DEVICE Complex<float> rotation_by(float angle) {
  const double turns = angle * (1 / two_pi);
  const auto rest = static_cast<float>(turns - rint(turns));
  const Complex<float> w = root<2>(fabsf(rest));
  return {w.re, rest < 0 ? w.im : -w.im};
}

template <class Real>
HOST_DEVICE Complex<Real> logarithm(Complex<Real> z) {
  return {log(magnitude(z)), atan2(z.im, z.re)};
}

template <class Real>
HOST_DEVICE Complex<Real> exponential(Complex<Real> z) {
  return exp(z.re) * rotation_by(z.im);
}

template <class Real>
HOST_DEVICE Complex<Real> square_root(Complex<Real> z) {
  const Real larger = sqrt(magnitude(z) / 2 + fabs(z.re) / 2);
  const Real smaller = larger == 0 ? 0 : fabs(z.im) / (2 * larger);
  return {z.re < 0 ? smaller : larger, copysign(z.re < 0 ? larger : smaller, z.im)};
}

template <class Real>
HOST_DEVICE Complex<Real> quotient(Complex<Real> a, Complex<Real> b) {
  const Scaling<Real> scaling(b);
  const Complex<Real> near_1 = scaling.down * b;
  return scaling.down * (a * (reciprocal_of(squared_modulus(near_1)) * conjugate(near_1)));
}

template <class Real>
HOST_DEVICE Complex<Real> sign_of(Complex<Real> z) {
  const Complex<Real> near_1 = Scaling<Real>(z).down * z;
  const Real size = root_near_1(squared_modulus(near_1));
  return (size == 0 ? 0 : reciprocal_of(size)) * near_1;
}

template <int Code, class Real>
HOST_DEVICE Real of_reals(Real a, Real b) {
  if constexpr (Code == ONETRIP_NEGATE) return -a;
  if constexpr (Code == ONETRIP_SIGN) return static_cast<Real>((a > 0) - (a < 0));
  if constexpr (Code == ONETRIP_SQRT) return sqrt(a);
  if constexpr (Code == ONETRIP_EXP) return exp(a);
  if constexpr (Code == ONETRIP_LOG) return log(a);
  if constexpr (Code == ONETRIP_ROUND_TO_F16) return widen(narrow(static_cast<float>(a), element::f16), element::f16);
  if constexpr (Code == ONETRIP_ROUND_TO_BF16)
    return widen(narrow(static_cast<float>(a), element::bf16), element::bf16);
  if constexpr (Code == ONETRIP_IMAGINARY_PART) return 0;
  if constexpr (Code == ONETRIP_MAGNITUDE) return fabs(a);
  if constexpr (Code == ONETRIP_SQUARED_MAGNITUDE) return a * a;
  if constexpr (Code == ONETRIP_ANGLE) return a < 0 ? static_cast<Real>(two_pi / 2) : a >= 0 ? 0 : a;
  if constexpr (Code == ONETRIP_LOG1P) return log1p(a);
  if constexpr (Code == ONETRIP_TANH) return tanh(a);
  if constexpr (Code == ONETRIP_SIGMOID) return 1 / (1 + exp(-a));
  if constexpr (Code == ONETRIP_ERF) return erf(a);
  if constexpr (Code == ONETRIP_FLOOR) return floor(a);
  if constexpr (Code == ONETRIP_ADD) return a + b;
  if constexpr (Code == ONETRIP_SUBTRACT) return a - b;
  if constexpr (Code == ONETRIP_MULTIPLY) return a * b;
  if constexpr (Code == ONETRIP_DIVIDE) return a / b;
  if constexpr (Code == ONETRIP_POWER) return pow(a, b);
  if constexpr (Code == ONETRIP_EQUAL) return a == b;
  if constexpr (Code == ONETRIP_LESS) return a < b;
  if constexpr (Code == ONETRIP_LESS_OR_EQUAL) return a <= b;
  if constexpr (Code == ONETRIP_MINIMUM) return a < b || a != a ? a : b;
  if constexpr (Code == ONETRIP_MAXIMUM) return a > b || a != a ? a : b;
  return a;
}

// One operand at least is complex.
template <int Code, class Real>
HOST_DEVICE Complex<Real> of_complex(Complex<Real> a, Complex<Real> b, bool real_a, bool real_b) {
  if constexpr (Code == ONETRIP_NEGATE) return {-a.re, -a.im};
  if constexpr (Code == ONETRIP_CONJUGATE) return conjugate(a);
  if constexpr (Code == ONETRIP_SIGN) return sign_of(a);
  if constexpr (Code == ONETRIP_SQRT) return square_root(a);
  if constexpr (Code == ONETRIP_EXP) return exponential(a);
  if constexpr (Code == ONETRIP_LOG) return logarithm(a);
  if constexpr (Code == ONETRIP_ROUND_TO_F16 || Code == ONETRIP_ROUND_TO_BF16)
    return {of_reals<Code>(a.re, a.re), of_reals<Code>(a.im, a.im)};
  if constexpr (Code == ONETRIP_REAL_PART) return {a.re, 0};
  if constexpr (Code == ONETRIP_IMAGINARY_PART) return {a.im, 0};
  if constexpr (Code == ONETRIP_MAGNITUDE) return {magnitude(a), 0};
  if constexpr (Code == ONETRIP_SQUARED_MAGNITUDE) return {squared_modulus(a), 0};
  if constexpr (Code == ONETRIP_ANGLE) return {atan2(a.im, a.re), 0};
  if constexpr (Code == ONETRIP_ADD) return a + b;
  if constexpr (Code == ONETRIP_SUBTRACT) return a - b;
  if constexpr (Code == ONETRIP_MULTIPLY) return real_a ? a.re * b : real_b ? b.re * a : a * b;
  if constexpr (Code == ONETRIP_DIVIDE) return real_b ? reciprocal_of(b.re) * a : quotient(a, b);
  if constexpr (Code == ONETRIP_POWER)
    return a.re == 0 && a.im == 0 ? Complex<Real>{pow(a.re, b.re), 0} : exponential(b * logarithm(a));
  if constexpr (Code == ONETRIP_EQUAL) return {static_cast<Real>(a.re == b.re && a.im == b.im), 0};
  return a;
}

// A real value's imaginary part is 0.
template <int Code, class Real>
HOST_DEVICE Complex<Real> apply(const Operation& operation, Complex<Real> a, Complex<Real> b, Complex<Real> c) {
  if constexpr (Code == ONETRIP_ROTATION) {
    return rotation_by(a.re);
  } else if constexpr (Code == small_turn) {
    return root<8>(a.re);
  } else if constexpr (Code == ONETRIP_COMPLEX) {
    return {a.re, b.re};
  } else if constexpr (Code == ONETRIP_SELECT) {
    return {a.re != 0 ? b.re : c.re, a.re != 0 ? b.im : c.im};
  } else {
    const bool real_a = operation.real_operands[0];
    const bool real_b = operation.real_operands[1];
    return real_a && real_b ? Complex<Real>{of_reals<Code>(a.re, b.re), 0} : of_complex<Code>(a, b, real_a, real_b);
  }
}

}  // namespace onetrip
