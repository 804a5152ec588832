// The DFT of a power of two, on points that one thread holds in registers.
#pragma once

#include "fftmath/bits.hpp"
#include "fftmath/butterfly.hpp"
#include "fftmath/roots.hpp"

namespace fftmath {

template <int Value>
struct Constant {
  static constexpr int value = Value;
  HOST_DEVICE constexpr operator int() const { return Value; }
};

template <int First, int End, int... Counted>
struct Counter : Counter<First + 1, End, Counted..., First> {};

template <int End, int... Counted>
struct Counter<End, End, Counted...> {
  struct Loop {
    template <class Body>
    HOST_DEVICE explicit Loop([[maybe_unused]] const Body& body) {
      (body(Constant<Counted>{}), ...);
    }
  };
};

// `unrolled<Count>(body)` is a loop whose counter is a compile-time constant: registers cannot be indexed at run time.
// It is one call deep, since NVRTC optimises the bodies again at each level.
template <int Count, int First = 0>
using unrolled = typename Counter<First, Count>::Loop;

namespace detail {

// Joins spectra of `Span` points. Points stay where they are, so bin k of a spectrum lies at its reversed index.
// `turned` is nothing, or has what all the twiddles of each span are multiplied by.
template <int Span, int Radix, class Real, class... Turned>
HOST_DEVICE void join_spectra(Complex<Real> (&v)[Radix], const Turned&... turned) {
  constexpr int gap = Radix / (2 * Span);
  // Bin k + Span / 2 has the twiddle of bin k times -i, which costs nothing.
  unrolled<(Span + 1) / 2>([&](auto bin) {
    constexpr int k = decltype(bin)::value;
    constexpr int first = 2 * gap * static_cast<int>(reverse_bits(k, log2_of(Span)));
    constexpr auto own = complex_cast<Real>(root<4>(0.5 * k / Span));
    [[maybe_unused]] constexpr int squarings = log2_of(gap);
    [[maybe_unused]] Complex<Real> w = own;
    ((w = k == 0 ? turned[squarings] : w * turned[squarings]), ...);
    UNROLL
    for (int i = first; i < first + gap; ++i) {
      if constexpr (k == 0 && sizeof...(Turned) == 0) {
        butterfly(v[i], v[i + gap]);
        if constexpr (Span > 1) butterfly(v[i + 2 * gap], v[i + 3 * gap] = times_minus_i(v[i + 3 * gap]));
      } else {
        butterfly(v[i], v[i + gap], w);
        if constexpr (Span > 1) butterfly(v[i + 2 * gap], v[i + 3 * gap], times_minus_i(w));
      }
    }
  });
  if constexpr (2 * Span < Radix) join_spectra<2 * Span>(v, turned...);
}

}  // namespace detail

// In place and in natural order. With `turned`, an array of w, its square, that one's square and so on, point j is
// first multiplied by the j-th power of w. That goes into the butterflies' own twiddles, at half the cost.
template <int Radix, class Real, class... Turned>
HOST_DEVICE void register_fft(Complex<Real> (&v)[Radix], const Turned&... turned) {
  detail::join_spectra<1>(v, turned...);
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
