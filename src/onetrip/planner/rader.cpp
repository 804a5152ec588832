#include "onetrip/planner/rader.hpp"

#include <map>
#include <numeric>

#include "fftmath/roots.hpp"
#include "onetrip/planner/factors.hpp"

namespace onetrip {
namespace {

struct Factoring {
  std::vector<WindowRadix> radices;
  double work = 0;  // for each place
};

double work_of(WindowRadix own) { return operations_per_point(own.radix) + 12.0 / own.radix + (own.coprime ? 6 : 13); }

// Zeros that pad a window must end each butterfly of its first stage, so its places stay in order.
const Factoring& factoring_of(Word length, bool in_order, int largest_radix) {
  thread_local std::map<std::tuple<Word, bool, int>, Factoring> known;
  const auto [entry, is_new] = known.try_emplace({length, in_order, largest_radix});
  Factoring& best = entry->second;
  if (!is_new) return best;
  for (const int radix : radices_for(length, largest_radix))
    best.work += work_of(best.radices.emplace_back(WindowRadix{radix}));
  for (const Word radix : in_order ? std::vector<Word>{} : divisors(length)) {
    const bool fits = radix <= largest_radix || prime_factors(radix).size() == 1;
    if (radix == 1 || radix == length || !fits || std::gcd(radix, length / radix) > 1) continue;
    Factoring other = factoring_of(length / radix, false, largest_radix);
    other.work += work_of(*other.radices.insert(other.radices.begin(), {static_cast<int>(radix), true}));
    if (other.work < best.work - 0.01) best = std::move(other);
  }
  return best;
}

}  // namespace

const std::vector<WindowRadix>& raders_radices(Word prime, Word window, int largest_radix) {
  return factoring_of(window, window > prime, largest_radix).radices;
}

Word raders_window(Word prime, int largest_radix) {
  thread_local std::map<std::pair<Word, int>, Word> known;
  Word& best = known[{prime, largest_radix}];
  if (best > 0) return best;
  std::vector<Word> lengths = smooth_lengths(2 * prime - 3, 3 * prime, 13);
  if (2 * prime_factors(prime - 1).back() <= 3 * largest_radix) lengths.push_back(prime - 1);
  return best = std::ranges::min(lengths, {}, [&](Word length) {
           return static_cast<double>(length) * factoring_of(length, length > prime, largest_radix).work;
         });
}

RadersTables raders_tables(const Window& window) {
  if (!window.is_raders()) return {};
  std::vector<int> powers(window.signal);
  list_powers_of_generator(static_cast<int>(window.signal), powers.data());
  const Word cycle = window.signal - 1;
  RadersTables tables{std::vector<Complex<double>>(window.length),
                      std::vector<std::uint16_t>(window.signal + window.length)};
  tables.slots[0] = static_cast<std::uint16_t>(window.zero_slot);
  for (Word place = 0; place < cycle; ++place) {
    Word slot = 0;
    Word entry = 0;
    for (const auto& [size, divisor, stride] : window.slot_digits) {
      slot += place / divisor % size * stride;
      entry = entry * size + place / divisor % size;
    }
    tables.slots[powers[place]] = static_cast<std::uint16_t>(slot);
    tables.slots[window.signal + entry] = static_cast<std::uint16_t>(powers[place]);
  }
  for (Word sum = 0; sum < std::min(window.length, 2 * cycle - 1); ++sum)
    tables.taps[(window.length - sum) % window.length] = phase(-powers[sum % cycle], window.signal);
  return tables;
}

}  // namespace onetrip
