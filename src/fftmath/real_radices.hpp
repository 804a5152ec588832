// Short DFTs between real points and the Radix / 2 + 1 bins that determine their spectrum, in about half the
// operations of complex ones. Both have the forward sign.
#pragma once

#include "fftmath/radices.hpp"

namespace fftmath {

template <int Radix, class Real>
HOST_DEVICE void dft_of_reals(const Real (&x)[Radix], Complex<Real> (&bins)[Radix / 2 + 1]) {
  using Value = Complex<Real>;
  if constexpr (Radix == 1) {
    bins[0] = {x[0], 0};
  } else if constexpr (Radix == 2) {
    bins[0] = {x[0] + x[1], 0};
    bins[1] = {x[0] - x[1], 0};
  } else if constexpr (least_prime_factor(Radix) == Radix) {
    Real sums[Radix / 2];
    Real gaps[Radix / 2];
    bins[0] = {x[0], 0};
    UNROLL
    for (int j = 1; j <= Radix / 2; ++j) {
      sums[j - 1] = x[j] + x[Radix - j];
      gaps[j - 1] = x[j] - x[Radix - j];
      bins[0].re += sums[j - 1];
    }
    detail::prime_sums<Radix, Real>(x[0], sums, gaps, [&](int k, Real even, Real odd) { bins[k] = {even, odd}; });
  } else {
    // Real columns, then the rows that they leave: the first is real, and the rest are complex.
    constexpr int width = least_prime_factor(Radix);
    constexpr int height = Radix / width;
    Real first_row[width];
    Value rows[height / 2 + 1][width];
    unrolled<width>([&](auto place) {
      constexpr int b = decltype(place)::value;
      Real column[height];
      Value spectrum[height / 2 + 1];
      UNROLL
      for (int a = 0; a < height; ++a) column[a] = x[a * width + b];
      dft_of_reals(column, spectrum);
      first_row[b] = spectrum[0].re;
      unrolled<height / 2 + 1, 1>([&](auto bin) {
        constexpr int a = decltype(bin)::value;
        rows[a][b] = times_root<a * b, Radix>(spectrum[a]);
      });
    });
    Value first_bins[width / 2 + 1];
    dft_of_reals(first_row, first_bins);
    UNROLL
    for (int a = 1; a <= height / 2; ++a) dft(rows[a]);
    UNROLL
    for (int k = 0; k <= Radix / 2; ++k) {
      const int a = k % height;
      bins[k] = a == 0            ? first_bins[k / height]
                : 2 * a <= height ? rows[a][k / height]
                                  : conjugate(rows[height - a][(Radix - k) / height]);
    }
    if constexpr (Radix % 2 == 0) bins[Radix / 2].im = 0;
  }
}

// The DFT of the Hermitian sequence that starts with `bins`. It ignores the imaginary parts that must be zero.
template <int Radix, class Real>
HOST_DEVICE void dft_to_reals(const Complex<Real> (&bins)[Radix / 2 + 1], Real (&x)[Radix]) {
  using Value = Complex<Real>;
  if constexpr (Radix == 1) {
    x[0] = bins[0].re;
  } else if constexpr (Radix == 2) {
    x[0] = bins[0].re + bins[1].re;
    x[1] = bins[0].re - bins[1].re;
  } else if constexpr (least_prime_factor(Radix) == Radix) {
    Real sums[Radix / 2];
    Real gaps[Radix / 2];
    x[0] = bins[0].re;
    UNROLL
    for (int j = 1; j <= Radix / 2; ++j) {
      sums[j - 1] = 2 * bins[j].re;
      gaps[j - 1] = 2 * bins[j].im;
      x[0] += sums[j - 1];
    }
    detail::prime_sums<Radix, Real>(bins[0].re, sums, gaps, [&](int k, Real even, Real odd) {
      x[k] = even - odd;
      x[Radix - k] = even + odd;
    });
  } else {
    constexpr int width = least_prime_factor(Radix);
    constexpr int height = Radix / width;
    Value first_bins[width / 2 + 1];
    Real first_row[width];
    UNROLL
    for (int b = 0; b <= width / 2; ++b) first_bins[b] = bins[b * height];
    dft_to_reals(first_bins, first_row);
    Value rows[height / 2 + 1][width];
    UNROLL
    for (int a = 1; a <= height / 2; ++a) {
      UNROLL
      for (int b = 0; b < width; ++b) {
        const int k = a + b * height;
        rows[a][b] = 2 * k < Radix ? bins[k] : 2 * k == Radix ? Value{bins[k].re, 0} : conjugate(bins[Radix - k]);
      }
      dft(rows[a]);
    }
    unrolled<width>([&](auto place) {
      constexpr int b = decltype(place)::value;
      Value spectrum[height / 2 + 1];
      Real column[height];
      spectrum[0] = {first_row[b], 0};
      unrolled<height / 2 + 1, 1>([&](auto bin) {
        constexpr int a = decltype(bin)::value;
        spectrum[a] = times_root<a * b, Radix>(rows[a][b]);
      });
      dft_to_reals(spectrum, column);
      UNROLL
      for (int a = 0; a < height; ++a) x[a * width + b] = column[a];
    });
  }
}

}  // namespace fftmath
