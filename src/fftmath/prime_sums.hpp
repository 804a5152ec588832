// The sums of the DFT of an odd prime. Its symmetry leaves a real matrix of cosines and one of sines, each of half its
// size. In the order of a generator's powers, an entry depends only on the sum of its row and column (Rader). Such a
// Hankel matrix has equal blocks, which can share their products.
#pragma once

#include "fftmath/butterfly.hpp"
#include "fftmath/roots.hpp"

namespace fftmath {

// A smaller matrix gains less than its additions cost.
inline constexpr int least_split_hankel = 6;

namespace detail {

// A table in place of a template for each product keeps compiling quick.
template <int Prime>
struct PrimeRoots {
  int power[Prime]{};
  double cosine[Prime]{};
  double minus_sine[Prime]{};
  HOST_DEVICE constexpr PrimeRoots() {
    list_powers_of_generator(Prime, power);
    for (int k = 0; k < Prime; ++k) {
      const Complex<double> root = phase(-power[k], Prime);
      cosine[k] = root.re, minus_sine[k] = root.im;
    }
  }
};

// Adds to `sum` row k of the product of x and the matrix whose entry j of that row is `entries[j + k]`.
template <class Real, int Size, class Value>
HOST_DEVICE Value add_row(Value sum, const double* entries, const Value (&x)[Size], int k) {
  UNROLL
  for (int j = 0; j < Size; ++j) sum = sum + static_cast<Real>(entries[j + k]) * x[j];
  return sum;
}

// The same for rows k and k + Size / 2 at once. With `Repeats`, the entries repeat after `Size`.
template <class Real, bool Repeats, int Size, class Value>
HOST_DEVICE void add_two_rows(Value start, const double* entries, const Value (&x)[Size], int k, Value (&rows)[2]) {
  constexpr int half = Size / 2;
  const double* a = entries + k;
  const double* b = a + half;
  const double* c = b + half;
  // Of the blocks (A B, B C), B takes the sum of x's halves, and A - B and C - B take one half each. Where C is A, half
  // of A + B takes their sum, and half of A - B their difference.
  constexpr bool mirrors = Repeats && Size % 2 == 0;
  Value shared = start;
  UNROLL
  for (int j = 0; j < half; ++j)
    shared = shared + static_cast<Real>(mirrors ? (a[j] + b[j]) / 2 : b[j]) * (x[j] + x[j + half]);
  rows[0] = rows[1] = shared;
  UNROLL
  for (int j = 0; j < half; ++j) {
    if constexpr (mirrors) {
      rows[0] = rows[0] + static_cast<Real>((a[j] - b[j]) / 2) * (x[j] - x[j + half]);
    } else {
      rows[0] = rows[0] + static_cast<Real>(a[j] - b[j]) * x[j];
      rows[1] = rows[1] + static_cast<Real>(c[j] - b[j]) * x[j + half];
    }
  }
  if constexpr (mirrors) rows[1] = twice_minus(shared, rows[0]);
  if constexpr (Size % 2 != 0) {
    rows[0] = rows[0] + static_cast<Real>(a[Size - 1]) * x[Size - 1];
    rows[1] = rows[1] + static_cast<Real>(b[Size - 1]) * x[Size - 1];
  }
}

// even[k] = first + sum of cos(jk) sums[j], and odd[k] = -(sum of sin(jk) gaps[j]), for j and k from 1 to Prime / 2.
template <int Prime, class Real, class Value, class Consume>
HOST_DEVICE void prime_sums(Value first, const Value (&sums)[Prime / 2], const Value (&gaps)[Prime / 2],
                            const Consume& consume) {
  constexpr PrimeRoots<Prime> roots;
  constexpr int half = Prime / 2;
  const auto place = [&](int k) { return roots.power[k] <= half ? roots.power[k] : Prime - roots.power[k]; };
  const auto sign = [&](int k) { return roots.power[k] <= half ? Real{1} : Real{-1}; };
  Value ordered_sums[half], ordered_gaps[half];
  UNROLL
  for (int j = 0; j < half; ++j) ordered_sums[j] = sums[place(j) - 1], ordered_gaps[j] = sign(j) * gaps[place(j) - 1];
  // The compiler drops an addition of -0, but not one of 0.
  const Value nothing = Real{-1} * Value{};
  constexpr int pairs = half < least_split_hankel ? 0 : half / 2;
  UNROLL
  for (int k = 0; k < pairs; ++k) {
    Value even[2], odd[2];
    add_two_rows<Real, true>(first, roots.cosine, ordered_sums, k, even);
    add_two_rows<Real, false>(nothing, roots.minus_sine, ordered_gaps, k, odd);
    consume(place(k), even[0], sign(k) * odd[0]);
    consume(place(k + pairs), even[1], sign(k + pairs) * odd[1]);
  }
  UNROLL
  for (int k = 2 * pairs; k < half; ++k) {
    consume(place(k), add_row<Real>(first, roots.cosine, ordered_sums, k),
            sign(k) * add_row<Real>(nothing, roots.minus_sine, ordered_gaps, k));
  }
}

}  // namespace detail
}  // namespace fftmath
