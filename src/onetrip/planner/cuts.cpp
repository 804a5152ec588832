#include "onetrip/planner/cuts.hpp"

#include <cmath>

#include "onetrip/planner/factors.hpp"
#include "onetrip/planner/rader.hpp"

namespace onetrip {
namespace {

// Where the axis of the rows comes among those that are cut.
enum class Rows : std::uint8_t { last, none, first };

Word volume(const Lengths& lengths) {
  Word product = 1;
  for (const Word length : lengths) product *= std::max<Word>(length, 1);
  return product;
}

Choices cuts_into(const Cutter& cutter, int count, const Lengths& lengths, bool real, Rows rows) {
  const auto fits = [&](const Lengths& part, bool of_columns) {
    return cutter.raders_primes(part).size() <= 1 &&
           cutter.held(part) <= (real ? 2 : 1) * cutter.tile / (of_columns ? cutter.columns : 1);
  };
  if (count == 1) return fits(lengths, rows != Rows::last) ? Choices{{{.lengths = lengths}}} : Choices{};
  if (static_cast<double>(volume(lengths)) > 2 * std::pow(cutter.tile, count)) return {};

  const bool takes_rows = rows == Rows::first && lengths[0] > 0;
  // Tiles are most alike where a pass over columns takes a little less than an even share.
  const double ideal = std::pow(
      static_cast<double>(volume(lengths)) * (takes_rows ? 36 : 1) / (rows == Rows::none ? 1 : 6), 1.0 / count);
  std::vector<std::pair<double, Lengths>> firsts;
  Lengths first{};
  for (int axis = 0; axis < 3; first[axis] = lengths[axis], ++axis) {
    for (const Word factor : lengths[axis] > 0 ? divisors(lengths[axis]) : std::vector<Word>{}) {
      first[axis] = factor;
      if (factor == 1 || volume(first) == volume(lengths) || !fits(first, !takes_rows)) continue;
      // Rader's twiddles cost a stage unless its prime is the last of the axis.
      if (factor < lengths[axis] && !cutter.raders_primes({factor}).empty() &&
          cutter.raders_primes({lengths[axis]}).size() == 1)
        continue;
      double stages = 0;
      for (const Word length : {factor, lengths[axis] / factor})
        stages += length > cutter.tile ? 0 : static_cast<double>(radices_for(length, 25).size());
      firsts.emplace_back(std::abs(std::log(static_cast<double>(volume(first)) / ideal)) + 0.5 * stages -
                              (factor == lengths[axis] ? 1.5 : 0),
                          first);
    }
  }
  std::ranges::sort(firsts);
  std::vector<Choices> branches;
  for (const auto& [distance, taken] : firsts) {
    if (branches.size() == (count == 2 ? 8U : 4U)) break;
    Lengths left = lengths;
    for (int axis = 0; axis < 3; ++axis) {
      if (taken[axis] > 0) left[axis] = taken[axis] == lengths[axis] ? 0 : lengths[axis] / taken[axis];
    }
    if (Choices rest = cuts_into(cutter, count - 1, left, false, rows); !rest.empty())
      branches.push_back(chained({{{.lengths = taken}}}, rest));
  }
  Choices all;
  for (std::size_t rank = 0; rank < 8; ++rank) {
    for (const Choices& branch : branches) {
      if (rank < branch.size()) all.push_back(branch[rank]);
    }
  }
  return all;
}

Choices fewest_cuts(const Cutter& cutter, const Lengths& lengths, bool real, Rows rows) {
  if (lengths == Lengths{}) return Choices(1);
  Choices all;
  int useful_counts = 0;
  for (int count = 1; count <= 6 && useful_counts < (cutter.blocks > 1 ? 1 : 2); ++count) {
    Choices some = cuts_into(cutter, count, lengths, real, rows);
    some.resize(std::min(some.size(), most_choices / 2));
    useful_counts += all.empty() && some.empty() ? 0 : 1;
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

}  // namespace

Choices chained(const Choices& first, const Choices& second) {
  Choices all;
  for (std::size_t sum = 0; sum + 1 < first.size() + second.size() && all.size() < most_choices; ++sum) {
    for (std::size_t i = 0; i <= sum; ++i) {
      if (i >= first.size() || sum - i >= second.size()) continue;
      all.push_back(first[i]);
      all.back().insert(all.back().end(), second[sum - i].begin(), second[sum - i].end());
    }
  }
  return all;
}

bool Cutter::is_direct(Word length) const { return largest_prime(length) <= largest_in_tile; }

std::vector<Word> Cutter::raders_primes(const Lengths& lengths) const {
  if (largest_in_tile <= largest_direct) return {};
  std::vector<Word> primes = prime_factors(volume(lengths));
  std::erase_if(primes, [&](Word prime) { return prime <= largest_direct; });
  return primes;
}

Word Cutter::held(const Lengths& lengths) const {
  Word points = volume(lengths);
  for (const Word prime : raders_primes(lengths)) points = points / prime * (raders_window(prime, 25) + 1);
  return points;
}

Choices Cutter::cuts(const Lengths& lengths, bool real, bool only_columns) const {
  return fewest_cuts(*this, lengths, real, only_columns ? Rows::none : Rows::last);
}

Choices Cutter::cuts_from_rows(const Lengths& lengths, bool real, const std::array<int, 3>& order) const {
  Choices all = fewest_cuts(*this, {lengths[order[0]], lengths[order[1]], lengths[order[2]]}, real, Rows::first);
  std::erase_if(all, [](const Passes& passes) { return passes.size() == 1; });
  for (Passes& passes : all) {
    for (PassRecipe& pass : passes) {
      const Lengths in_order = pass.lengths;
      for (int i = 0; i < 3; ++i) pass.lengths[order[i]] = in_order[i];
    }
  }
  return all;
}

}  // namespace onetrip
