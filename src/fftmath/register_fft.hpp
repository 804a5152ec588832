// Several radix-2 stages on points that one thread holds in registers.
#pragma once

#include "fftmath/bits.hpp"
#include "fftmath/butterfly.hpp"
#include "fftmath/roots.hpp"

namespace fftmath {

template <int Value>
struct Constant {
  static constexpr int value = Value;
};

// A loop whose counter is a compile-time constant: registers cannot be indexed at run time.
template <int Count, int First = 0, class Body>
HOST_DEVICE void unrolled(const Body& body) {
  if constexpr (First < Count) {
    body(Constant<First>{});
    unrolled<Count, First + 1>(body);
  }
}

// Selects the plain DFT, whose twiddles are all constants.
struct NoTwist {};

namespace detail {

// Joins spectra of `Span` points. Points stay where they are, so bin k of a spectrum lies at its reversed index.
template <int Radix, int Span, int Points, class Real, class Twist>
HOST_DEVICE void join_spectra(Complex<Real> (&v)[Points], Twist twist) {
  constexpr bool twisted = !std::is_same_v<Twist, NoTwist>;
  constexpr int gap = Points / (2 * Span);
  Complex<Real> base{1, 0};
  if constexpr (twisted) base = root<2 * Span>(twist * (Real{0.5} / Span));

  // Bin k + Span / 2 has the twiddle of bin k times -i, which costs nothing.
  unrolled<(Span + 1) / 2>([&](auto bin) {
    constexpr int k = decltype(bin)::value;
    constexpr int first = 2 * gap * static_cast<int>(reverse_bits(k, log2_of(Span)));
    constexpr auto step = complex_cast<Real>(root<4>(0.5 * k / Span));
    Complex<Real> w = base;
    if constexpr (k > 0) w = twisted ? base * step : step;
    UNROLL
    for (int i = first; i < first + gap; ++i) {
      if constexpr (k == 0 && !twisted) {
        butterfly(v[i], v[i + gap]);
        if constexpr (Span > 1) butterfly(v[i + 2 * gap], v[i + 3 * gap] = times_minus_i(v[i + 3 * gap]));
      } else {
        butterfly(v[i], v[i + gap], w);
        if constexpr (Span > 1) butterfly(v[i + 2 * gap], v[i + 3 * gap], times_minus_i(w));
      }
    }
  });
  if constexpr (2 * Span < Radix) join_spectra<Radix, 2 * Span>(v, twist);
}

}  // namespace detail

// Points / Radix interleaved transforms, in place and in natural order:
//   X[k] = sum over j of x[j] exp(-2 pi i j (k + twist) / Radix),  0 <= twist < 1.
// The twist is how a longer transform's twiddles enter: they merge into the butterflies' own, and need no
// multiplications of the data.
template <int Radix, int Points, class Real, class Twist>
HOST_DEVICE void register_fft(Complex<Real> (&v)[Points], Twist twist) {
  static_assert(Radix >= 2 && Points % Radix == 0);
  detail::join_spectra<Radix, 1>(v, twist);

  // The bit reversal. It only renames registers.
  constexpr int transforms = Points / Radix;
  unrolled<Radix>([&](auto bin) {
    constexpr int k = decltype(bin)::value;
    constexpr int partner = static_cast<int>(reverse_bits(k, log2_of(Radix)));
    if constexpr (k < partner) {
      UNROLL
      for (int i = 0; i < transforms; ++i) {
        const Complex<Real> own = v[k * transforms + i];
        v[k * transforms + i] = v[partner * transforms + i];
        v[partner * transforms + i] = own;
      }
    }
  });
}

}  // namespace fftmath
