// The factors between two stages of a transform.
#pragma once

#include "fftmath/bits.hpp"
#include "fftmath/radices.hpp"

namespace fftmath {

// A reciprocal's rounding would bias all its multiples the same way, so it comes in two parts.
template <class Real>
struct TurnFraction {
  Real high;
  Real low;

  HOST_DEVICE TurnFraction(double parts, double reciprocal)
      : high(static_cast<Real>(reciprocal)), low(static_cast<Real>(fma(-double{high}, parts, 1.0) * reciprocal)) {}

  template <class Integer>
  [[nodiscard]] HOST_DEVICE Real times(Integer count) const {
    return low == 0 ? count * high : fma(static_cast<Real>(count), high, count * low);
  }
};

// A part of a turn, in units of 2^-128. Its multiples wrap around as angles do, so they stay exact at any length.
struct Angle {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

#ifndef __CUDACC_RTC__
  static Angle of(int sign, std::int64_t parts_of_turn) {
    __extension__ using Wide = unsigned __int128;
    const Wide units = sign * (~Wide{0} / parts_of_turn);
    return {static_cast<std::uint64_t>(units >> 64), static_cast<std::uint64_t>(units)};
  }
#endif
};

// exp(-2 pi i multiple angle). In f32, only a chirp's squares are large enough to need the angle's lower half.
template <class Real>
HOST_DEVICE Complex<Real> rotation(std::uint64_t multiple, const Angle& angle, bool large = false) {
  constexpr bool single = sizeof(Real) == sizeof(float);
  std::uint64_t units = multiple * angle.high;
  if (large || !single) units += multiply_high(multiple, angle.low);
  // The nearest quarter of a turn, and the rest, which is at most an eighth either way.
  const unsigned quarters = (static_cast<unsigned>(units >> 32) + (1U << 29)) >> 30;
  const auto rest = static_cast<std::int64_t>(units << 2);
  return root_past(quarters, single ? static_cast<Real>(static_cast<int>(rest >> 32)) * 0x1p-34F
                                    : static_cast<Real>(rest) * 0x1p-66F);
}

HOST_DEVICE constexpr int parts_of_turn(int most) { return most >= 8 ? most : most >= 4 ? 4 : 2; }

// Multiplies point j by exp(-2 pi i j turns), where 0 <= turns <= 1 / Radix.
// Powers of one root would multiply its rounding error by up to Radix, so each factor is a product of low powers of
// two.
template <int Radix, int Points, class Real>
HOST_DEVICE void twiddle(Complex<Real> (&v)[Points], Real turns) {
  if constexpr (Points > 1) {
    constexpr int leap = Points <= 5    ? Points
                         : Points <= 7  ? 2
                         : Points == 8  ? 3
                         : Points <= 20 ? 4
                         : Points <= 40 ? 6
                                        : 8;
    constexpr int leaps = (Points - 1) / leap;
    Complex<Real> fine[leap];
    Complex<Real> coarse[leaps + 2];
    fine[1] = root<parts_of_turn(Radix)>(turns);
    if constexpr (leaps > 0) coarse[1] = root<parts_of_turn(Radix / leap)>(turns * leap);
    UNROLL
    for (int j = 2; j < leap; ++j) fine[j] = fine[j / 2] * fine[j - j / 2];
    UNROLL
    for (int j = 2; j <= leaps; ++j) coarse[j] = coarse[j / 2] * coarse[j - j / 2];
    UNROLL
    for (int j = 1; j < Points; ++j) {
      v[j] = v[j] * (j < leap ? fine[j] : j % leap == 0 ? coarse[j / leap] : coarse[j / leap] * fine[j % leap]);
    }
  }
}

// The square of a root of at most 1 / `parts` of a turn. A small angle's sine is more exact than its cosine.
template <class Real>
HOST_DEVICE Complex<Real> doubled(Complex<Real> w, int parts) {
  const Real twice_im = w.im + w.im;
  return {parts >= 8 ? 1 - twice_im * w.im : w.re * w.re - w.im * w.im, twice_im * w.re};
}

HOST_DEVICE constexpr bool absorbs_twiddles(std::int64_t radix) { return radix > 1 && is_power_of_two(radix); }

// `twiddle`, and then `dft`.
template <int Radix, class Real>
HOST_DEVICE void twiddled_dft(Complex<Real> (&v)[Radix], Real turns) {
  if constexpr (absorbs_twiddles(Radix)) {
    // Each squaring doubles the error, so there are two in a row at most.
    constexpr int count = log2_of(Radix);
    constexpr int afresh = count > 3 ? (count + 1) / 2 : count;
    Complex<Real> squares[count];
    squares[0] = root<Radix>(turns);
    if constexpr (afresh < count) squares[afresh] = root<(Radix >> afresh)>(turns * (1 << afresh));
    UNROLL
    for (int i = 1; i < count; ++i) {
      if (i != afresh) squares[i] = doubled(squares[i - 1], Radix >> i);
    }
    register_fft(v, squares);
  } else {
    twiddle<Radix>(v, turns);
    dft(v);
  }
}

}  // namespace fftmath
