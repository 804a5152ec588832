#include "onetrip/planner/rader.hpp"

#include <map>

#include "fftmath/roots.hpp"
#include "onetrip/planner/factors.hpp"

namespace onetrip {
namespace {

// Those of the least generator, from the 0th.
std::vector<Word> powers_of_generator(Word prime) {
  for (Word generator = 2;; ++generator) {
    std::vector<Word> powers{1};
    for (Word power = generator; power != 1; power = power * generator % prime) powers.push_back(power);
    if (std::ssize(powers) == prime - 1) return powers;
  }
}

}  // namespace

Word raders_window(Word prime, int largest_radix) {
  thread_local std::map<std::pair<Word, int>, Word> known;
  Word& best = known[{prime, largest_radix}];
  if (best > 0) return best;
  std::vector<Word> lengths = smooth_lengths(2 * prime - 3, 3 * prime, 13);
  if (2 * prime_factors(prime - 1).back() <= 3 * largest_radix) lengths.push_back(prime - 1);
  return best = std::ranges::min(lengths, {}, [&](Word length) { return work_of(length, largest_radix); });
}

RadersTables raders_tables(const Window& window) {
  if (!window.is_raders()) return {};
  const auto slot_of = [&](Word place) {
    Word slot = 0;
    for (const auto& [size, stride] : window.slot_digits) slot += place % size * stride, place /= size;
    return static_cast<std::uint16_t>(slot);
  };
  const std::vector<Word> powers = powers_of_generator(window.signal);
  const Word cycle = window.signal - 1;
  RadersTables tables{std::vector<Complex<double>>(window.length), std::vector(window.signal, slot_of(window.length))};
  for (Word place = 0; place < cycle; ++place) tables.slots[powers[place]] = slot_of(place);
  for (Word sum = 0; sum < std::min(window.length, 2 * cycle - 1); ++sum)
    tables.taps[(window.length - sum) % window.length] = phase(-powers[sum % cycle], window.signal);
  return tables;
}

}  // namespace onetrip
