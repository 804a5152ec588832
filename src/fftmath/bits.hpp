// Powers of two and the bit reversal.
#pragma once

#include "fftmath/complex.hpp"

namespace fftmath {

HOST_DEVICE constexpr bool is_power_of_two(std::int64_t n) { return n > 0 && (n & (n - 1)) == 0; }

HOST_DEVICE constexpr int log2_of(std::int64_t power_of_two) {
  int bits = 0;
  while ((std::int64_t{1} << bits) < power_of_two) ++bits;
  return bits;
}

template <class Integer>
HOST_DEVICE constexpr Integer ceil_div(Integer a, Integer b) {
  return (a + b - 1) / b;
}

// The upper half of the product.
HOST_DEVICE std::uint64_t multiply_high(std::uint64_t a, std::uint64_t b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#else
  return __extension__ static_cast<unsigned __int128>(a) * b >> 64;
#endif
}

// The lowest `bits` bits of `index` in reverse order.
HOST_DEVICE constexpr std::int64_t reverse_bits(std::int64_t index, int bits) {
#ifdef __CUDA_ARCH__
  if (!__builtin_is_constant_evaluated()) return bits == 0 ? 0 : __brevll(index) >> (64 - bits);
#endif
  std::int64_t reversed = 0;
  for (int bit = 0; bit < bits; ++bit) reversed = (reversed << 1) | ((index >> bit) & 1);
  return reversed;
}

}  // namespace fftmath
