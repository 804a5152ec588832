// Roots of unity: exact to rounding on the host, and from short polynomials inside kernels.
#pragma once

#include "fftmath/complex.hpp"

namespace fftmath {

inline constexpr double two_pi = 6.283185307179586476925286766559;

#ifndef __CUDACC_RTC__
// exp(-2 pi i k / n), computed in long double.
template <class Real>
Complex<Real> exact_root(std::int64_t k, std::int64_t n) {
  const long double angle = -6.283185307179586476925286766559L * static_cast<long double>(k) / n;
  return {static_cast<Real>(std::cos(angle)), static_cast<Real>(std::sin(angle))};
}
#endif

namespace detail {

// The size of the Taylor term of that degree, for an angle of `turns` whole turns.
HOST_DEVICE constexpr double taylor_term(int degree, double turns = 1) {
  double term = 1;
  for (int factor = 1; factor <= degree; ++factor) term *= two_pi * turns / factor;
  return term;
}

// Every second Taylor term from `Degree` up, by Horner's rule, until they fall well below rounding.
template <class Real, int PartsOfTurn, int Degree>
HOST_DEVICE constexpr Real taylor_tail(Real turns_squared) {
  constexpr double negligible = sizeof(Real) == sizeof(float) ? 0x1p-27 : 0x1p-56;
  constexpr auto coefficient = static_cast<Real>(taylor_term(Degree));
  if constexpr (taylor_term(Degree + 2, 1.0 / PartsOfTurn) < negligible) {
    return coefficient;
  } else {
    return coefficient - turns_squared * taylor_tail<Real, PartsOfTurn, Degree + 2>(turns_squared);
  }
}

}  // namespace detail

// exp(-2 pi i turns) for 0 <= turns <= 1 / PartsOfTurn. A bound known at compile time leaves few terms and next
// to no range reduction, which makes this cheaper than a table that competes with the data for the cache.
template <int PartsOfTurn, class Real>
HOST_DEVICE constexpr Complex<Real> root(Real turns) {
  static_assert(PartsOfTurn >= 2);
  if constexpr (PartsOfTurn >= 8) {
    const Real squared = turns * turns;
    // A rounded 2 pi would turn every root the same way, which adds up over the stages. 8 is exact, and the rest small.
    constexpr auto eight_minus_two_pi = static_cast<Real>(1.716814692820413523074713233441);
    return {detail::taylor_tail<Real, PartsOfTurn, 0>(squared),
            turns * (squared * detail::taylor_tail<Real, PartsOfTurn, 3>(squared) + eight_minus_two_pi) - 8 * turns};
  } else {
    // Mirror the upper half of the range into the lower. The subtraction is exact.
    const Real mirrored = Real{1} / PartsOfTurn - turns;
    const bool upper = mirrored < turns;
    const Complex<Real> w = root<2 * PartsOfTurn>(upper ? mirrored : turns);
    if constexpr (PartsOfTurn == 4) {
      return {upper ? -w.im : w.re, upper ? -w.re : w.im};
    } else {
      return {upper ? -w.re : w.re, w.im};
    }
  }
}

// exp(-2 pi i (quarters / 4 + rest)), where `rest` is at most an eighth either way.
template <class Real>
HOST_DEVICE constexpr Complex<Real> root_past(unsigned quarters, Real rest) {
  Complex<Real> w = root<8>(rest);
  if (quarters % 2 == 1) w = times_minus_i(w);
  return quarters % 4 >= 2 ? Real{-1} * w : w;
}

// exp(2 pi i numerator / denominator). Integers find the nearest quarter of a turn, so only the rest is rounded.
template <class Integer>
HOST_DEVICE constexpr Complex<double> phase(Integer numerator, std::int64_t denominator) {
  auto part = static_cast<std::int64_t>(numerator % denominator);
  if (part < 0) part += denominator;
  const std::int64_t quarters = (8 * part + denominator) / (2 * denominator);
  return root_past(static_cast<unsigned>(4 - quarters),
                   static_cast<double>(quarters * denominator - 4 * part) / static_cast<double>(4 * denominator));
}

// Those from 0 to prime - 1 of the least number whose powers give every remainder.
HOST_DEVICE constexpr void list_powers_of_generator(int prime, int* power) {
  for (int generator = 2, order = 0; order < prime - 1; ++generator) {
    power[order = 0] = 1;
    for (; order == 0 || power[order] != 1; ++order) power[order + 1] = power[order] * generator % prime;
  }
}

}  // namespace fftmath
