// The arithmetic of lengths.
#pragma once

#include <vector>

#include "onetrip/kernels/program.hpp"

namespace onetrip {

// A length with no larger prime factor never takes Rader's or Bluestein's algorithm.
inline constexpr Word largest_windowless_prime = 23;

// Both in ascending order.
std::vector<Word> prime_factors(Word n);
std::vector<Word> divisors(Word n);

inline Word largest_prime(Word n) { return n == 1 ? 1 : prime_factors(n).back(); }

// The fewest and most even radices with that product, ascending. A prime above `largest` is a radix of its own.
const std::vector<int>& radices_for(Word length, int largest);

// Arithmetic instructions of one butterfly, for each of its points.
double operations_per_point(int radix);

// The instructions of all the stages of that length, roughly.
double work_of(Word length, int largest_radix);

// The lengths from `least` to `most` with no prime factor above `largest_prime`, which is at most 13. Ascending.
std::vector<Word> smooth_lengths(Word least, Word most, int largest_prime);

}  // namespace onetrip
