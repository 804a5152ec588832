// The DFT of a power of two, on points that one thread holds in registers.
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

namespace detail {

// Joins spectra of `Span` points. Points stay where they are, so bin k of a spectrum lies at its reversed index.
template <int Span, int Radix, class Real>
HOST_DEVICE void join_spectra(Complex<Real> (&v)[Radix]) {
  constexpr int gap = Radix / (2 * Span);
  // Bin k + Span / 2 has the twiddle of bin k times -i, which costs nothing.
  unrolled<(Span + 1) / 2>([&](auto bin) {
    constexpr int k = decltype(bin)::value;
    constexpr int first = 2 * gap * static_cast<int>(reverse_bits(k, log2_of(Span)));
    [[maybe_unused]] constexpr auto w = complex_cast<Real>(root<4>(0.5 * k / Span));
    UNROLL
    for (int i = first; i < first + gap; ++i) {
      if constexpr (k == 0) {
        butterfly(v[i], v[i + gap]);
        if constexpr (Span > 1) butterfly(v[i + 2 * gap], v[i + 3 * gap] = times_minus_i(v[i + 3 * gap]));
      } else {
        butterfly(v[i], v[i + gap], w);
        butterfly(v[i + 2 * gap], v[i + 3 * gap], times_minus_i(w));
      }
    }
  });
  if constexpr (2 * Span < Radix) join_spectra<2 * Span>(v);
}

}  // namespace detail

// In place and in natural order.
template <int Radix, class Real>
HOST_DEVICE void register_fft(Complex<Real> (&v)[Radix]) {
  detail::join_spectra<1>(v);
  // The bit reversal. It only renames registers.
  unrolled<Radix>([&](auto bin) {
    constexpr int k = decltype(bin)::value;
    constexpr int partner = static_cast<int>(reverse_bits(k, log2_of(Radix)));
    if constexpr (k < partner) {
      const Complex<Real> own = v[k];
      v[k] = v[partner];
      v[partner] = own;
    }
  });
}

}  // namespace fftmath
