#include "onetrip/planner/factors.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "fftmath/radices.hpp"

namespace onetrip {
namespace {

// Of a real product, as fftmath/prime_sums.hpp does it.
int hankel_operations(int size, bool repeats) {
  const int half = size / 2;
  if (size < least_split_hankel) return size * size;
  return repeats && size % 2 == 0 ? half * (2 * half + 3) : half * (3 * half + 1) + size % 2 * (2 * size - 1);
}

}  // namespace

std::vector<Word> prime_factors(Word n) {
  std::vector<Word> primes;
  for (Word prime = 2; prime * prime <= n; ++prime) {
    for (; n % prime == 0; n /= prime) primes.push_back(prime);
  }
  if (n > 1) primes.push_back(n);
  return primes;
}

std::vector<Word> divisors(Word n) {
  std::vector<Word> all{1};
  std::size_t new_from = 0;
  Word previous = 0;
  for (const Word prime : prime_factors(n)) {
    const std::size_t count = all.size();
    for (std::size_t i = prime == previous ? new_from : 0; i < count; ++i) all.push_back(all[i] * prime);
    new_from = count;
    previous = prime;
  }
  std::ranges::sort(all);
  return all;
}

const std::vector<int>& radices_for(Word length, int largest) {
  thread_local std::map<std::pair<Word, int>, std::vector<int>> known;
  const auto [entry, is_new] = known.try_emplace({length, largest});
  std::vector<int>& best = entry->second;
  if (!is_new || length == 1) return best;

  const auto rating = [](const std::vector<int>& radices) {
    return std::pair(radices.size(), std::reduce(radices.begin(), radices.end()));
  };
  const Word prime = prime_factors(length).back();
  for (Word radix = prime; radix <= std::max<Word>(largest, prime); radix += prime) {
    if (length % radix != 0) continue;
    std::vector<int> radices = radices_for(length / radix, largest);
    radices.push_back(static_cast<int>(radix));
    if (best.empty() || rating(radices) < rating(best)) best = std::move(radices);
  }
  std::ranges::sort(best);
  return best;
}

double operations_per_point(int radix) {
  if (radix == 1) return 0;
  // A radix-2 butterfly takes 6, or 4 where its twiddle is trivial.
  if (is_power_of_two(radix)) return 3.0 * log2_of(radix) - 3 + 4.0 / radix;
  const int prime = least_prime_factor(radix);
  if (prime == radix)
    return (2 * (hankel_operations(prime / 2, true) + hankel_operations(prime / 2, false)) + 4.0 * (prime - 1)) / prime;
  const int power = least_prime_power(radix);
  if (power < radix) return operations_per_point(power) + operations_per_point(radix / power);
  const int rest = radix / prime;
  return operations_per_point(prime) + operations_per_point(rest) + 4.0 * (prime - 1) * (rest - 1) / radix;
}

double work_of(Word length, int largest_radix) {
  double each = 0;
  for (const int radix : radices_for(length, largest_radix)) each += operations_per_point(radix) + 14;
  return each * static_cast<double>(length);
}

std::vector<Word> smooth_lengths(Word least, Word most, int largest_prime) {
  std::vector<Word> lengths{1};
  for (const int prime : {13, 11, 7, 5, 3, 2}) {
    for (std::size_t i = 0; prime <= largest_prime && i < lengths.size(); ++i) {
      if (lengths[i] * prime <= most) lengths.push_back(lengths[i] * prime);
    }
  }
  std::erase_if(lengths, [&](Word length) { return length < least; });
  std::ranges::sort(lengths);
  return lengths;
}

}  // namespace onetrip
