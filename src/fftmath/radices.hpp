// The DFT of any short length on points in registers. Powers of two are radix-2 butterflies, other composite lengths
// split in two, and an odd prime is summed directly.
#pragma once

#include "fftmath/prime_sums.hpp"
#include "fftmath/register_fft.hpp"

namespace fftmath {

HOST_DEVICE constexpr int least_prime_factor(int n) {
  int factor = 2;
  while (n % factor != 0) ++factor;
  return factor;
}

// The whole power of that prime.
HOST_DEVICE constexpr int least_prime_power(int n) {
  int power = 1;
  while (n / power % least_prime_factor(n) == 0) power *= least_prime_factor(n);
  return power;
}

// exp(-2 pi i K / N)
template <class Real, int K, int N>
inline constexpr Complex<Real> constant_root = complex_cast<Real>(phase(-K, N));

template <int K, int N, class Real>
HOST_DEVICE Complex<Real> times_root(Complex<Real> z) {
  if constexpr (K % N == 0) {
    return z;
  } else if constexpr (4 * K % N == 0) {
    return times_root<4 * K / N - 1, 4>(times_minus_i(z));
  } else {
    constexpr Complex<Real> w = constant_root<Real, K % N, N>;
    return z * w;
  }
}

// In place and in natural order.
template <int Radix, class Real>
HOST_DEVICE void dft(Complex<Real> (&v)[Radix]) {
  using Value = Complex<Real>;
  if constexpr (Radix == 1) {
  } else if constexpr (is_power_of_two(Radix)) {
    register_fft(v);
  } else if constexpr (least_prime_factor(Radix) == Radix) {
    const Value first = v[0];
    Value sums[Radix / 2];
    Value gaps[Radix / 2];
    UNROLL
    for (int j = 1; j <= Radix / 2; ++j) {
      sums[j - 1] = v[j] + v[Radix - j];
      gaps[j - 1] = v[j] - v[Radix - j];
      v[0] = v[0] + sums[j - 1];
    }
    detail::prime_sums<Radix, Real>(first, sums, gaps, [&](int k, Value even, Value odd) {
      v[k] = even - times_minus_i(odd);
      v[Radix - k] = even + times_minus_i(odd);
    });
  } else {
    // Coprime factors need no twiddles between them (Good and Thomas).
    constexpr bool coprime = least_prime_power(Radix) < Radix;
    constexpr int height = coprime ? least_prime_power(Radix) : least_prime_factor(Radix);
    constexpr int width = Radix / height;
    Value rows[height][width];
    unrolled<width>([&](auto x) {
      constexpr int b = decltype(x)::value;
      Value column[height];
      UNROLL
      for (int a = 0; a < height; ++a) column[a] = v[(a * width + b * (coprime ? height : 1)) % Radix];
      dft(column);
      unrolled<height>([&](auto y) {
        constexpr int a = decltype(y)::value;
        rows[a][b] = times_root<coprime ? 0 : a * b, Radix>(column[a]);
      });
    });
    UNROLL
    for (int a = 0; a < height; ++a) dft(rows[a]);
    UNROLL
    for (int k = 0; k < Radix; ++k) v[k] = rows[k % height][coprime ? k % width : k / height];
  }
}

}  // namespace fftmath
