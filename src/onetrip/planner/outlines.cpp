#include "onetrip/planner/outlines.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>
#include <span>
#include <tuple>

#include "onetrip/planner/factors.hpp"
#include "onetrip/planner/rader.hpp"

namespace onetrip {
namespace {

using Passes = std::vector<PassRecipe>;
using Choices = std::vector<Passes>;
using Lengths = std::array<Word, 3>;  // 0 for an axis that is not meant

constexpr std::size_t most_choices = 48;

Word volume(const Lengths& lengths) {
  Word product = 1;
  for (const Word length : lengths) product *= std::max<Word>(length, 1);
  return product;
}

// Each of `first`, followed by each of `second`. Both start with their likeliest, and so does the result.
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

// The last pass of each choice convolves, and the others come again on the way back.
Choices there_and_back(Choices choices, Word signal) {
  for (Passes& passes : choices) {
    for (PassRecipe& pass : passes) pass.role = Role::opens, pass.signal = signal;
    passes.back().role = Role::convolves;
    for (std::size_t i = passes.size() - 1; i-- > 0;) {
      passes.push_back(passes[i]);
      passes.back().role = Role::closes;
    }
  }
  return choices;
}

class Outliner {
 public:
  // With several `blocks`, a tile is a cluster's. Primes above `largest_direct` take Rader's algorithm up to
  // `largest_raders`, and beyond that a chirp.
  Outliner(const Transform& transform, const Card& card, int blocks, Word largest_direct, Word largest_raders)
      : transform_(transform),
        blocks_(blocks),
        spreads_(transform.rank() == 1 && 8 * transform.batch() <= card.sm_count),
        tile_(blocks * card.shared_bytes_per_block /
              (transform.rests_as_stored ? transform.stored_bytes() : transform.point_bytes())),
        columns_(32 / transform.point_bytes()),
        largest_direct_(largest_direct),
        largest_in_tile_(largest_raders) {}

  std::vector<Recipe> outlines() && {
    Lengths all{};
    for (int axis = 0; axis < transform_.rank(); ++axis) all[axis] = transform_.axes[axis].length;
    if (transform_.convolves()) {
      const bool direct =
          std::ranges::all_of(transform_.axes, [&](const Axis& axis) { return is_direct(axis.length); });
      const Choices choices = transform_.rank() > 1 ? there_and_back(cuts_in_either_order(all), 0)
                                                    : windows(0, all[0], direct ? all[0] : 2 * all[0] - 1, direct);
      for (const Passes& passes : choices) {
        if (!transform_.real()) {
          add(passes, {});
          continue;
        }
        for (const auto& [axis, radix] : real_digits(passes.front().lengths))
          add(passes, {.real_axis = axis, .real_radix = radix});
      }
    } else if (!transform_.real()) {
      for (const Passes& passes : over(all, false)) add(passes, {});
    } else {
      for (int leading = 0; leading < transform_.rank(); ++leading) add_real(all, leading);
    }
    return std::move(outlines_);
  }

 private:
  [[nodiscard]] bool is_direct(Word length) const { return largest_prime(length) <= largest_in_tile_; }

  [[nodiscard]] std::vector<Word> raders_primes(const Lengths& lengths) const {
    if (largest_in_tile_ <= largest_direct_) return {};
    std::vector<Word> primes = prime_factors(volume(lengths));
    std::erase_if(primes, [&](Word prime) { return prime <= largest_direct_; });
    return primes;
  }

  // The points that a tile holds for those lengths.
  [[nodiscard]] Word held(const Lengths& lengths) const {
    Word points = volume(lengths);
    for (const Word prime : raders_primes(lengths)) points = points / prime * (raders_window(prime, 25) + 1);
    return points;
  }

  // Whether the recipe is one that this outliner is for.
  bool assign_primes(Recipe& recipe) const {
    bool any = false;
    for (PassRecipe& pass : std::span(recipe.passes).first(recipe.pass_count)) {
      const std::vector<Word> primes = raders_primes(pass.lengths);
      if (pass.role != Role::transforms || primes.empty()) continue;
      pass.signal = primes.front();
      any = true;
    }
    return any || largest_in_tile_ == largest_direct_;
  }

  void add(const Passes& passes, Recipe recipe) {
    if (passes.size() > max_recipe_passes) return;
    recipe.pass_count = static_cast<int>(passes.size());
    std::ranges::copy(passes, recipe.passes.begin());
    recipe.rests_in_output = std::ranges::none_of(passes, &PassRecipe::interleaves);
    if (!assign_primes(recipe)) return;
    bool needs_cluster = false;
    for (int i = 0; blocks_ > 1 && i < recipe.pass_count; ++i) {
      PassRecipe& pass = recipe.passes[i];
      const bool columns = pass.lengths[transform_.rank() - 1] == 0 ||
                           (i + 1 < recipe.pass_count && i != recipe.folding_pass && pass.role != Role::convolves);
      const Word points = held(pass.lengths) * (columns ? 4 * columns_ : 1) / (i == 0 && recipe.real_radix > 0 ? 2 : 1);
      // Four blocks on an SM hide each other's waits.
      const Word blocks = points / (tile_ / blocks_ / 4) + 1;
      if (pass.suits_cluster() && (blocks > 2 || (spreads_ && points >= 2048 && recipe.pass_count == 1)))
        pass.cluster = static_cast<int>(std::min<Word>(blocks + 1, max_cluster_blocks)), needs_cluster = true;
    }
    if (blocks_ > 1 && !needs_cluster) return;
    outlines_.push_back(recipe);
    if (!needs_cluster || transform_.rank() > 1 || recipe.pass_count > 1 || recipe.passes.front().signal > 0 ||
        passes.front().role != Role::transforms)
      return;
    // The number of blocks settles the radices, so one is no guide to another.
    recipe.passes.front().sends_late = true;
    for (const int blocks : {6, 8, 11, max_cluster_blocks})
      outlines_.emplace_back(recipe).passes.front().cluster = blocks;
  }

  // The trailing axes make a half spectrum, and complex passes over the leading ones follow.
  void add_real(Lengths trailing, int leading) {
    Lengths rest{};
    for (int axis = 0; axis < leading; ++axis) std::swap(rest[axis], trailing[axis]);
    Choices complex = leading == 0 ? Choices(1) : over(rest, false, true);
    complex.resize(std::min<std::size_t>(complex.size(), 4));
    const auto add_all = [&](const Passes& real, Recipe recipe) {
      recipe.folding_pass = static_cast<int>(real.size()) - 1;
      for (const Passes& passes : chained({real}, complex)) add(passes, recipe);
    };
    for (const Passes& real : over(trailing, true)) {
      if (real.front().role != Role::transforms) continue;
      for (const auto& [axis, radix] : real_digits(real.front().lengths))
        add_all(real, {.real_axis = axis, .real_radix = radix});
    }
    const Word width = trailing[leading];
    if (leading + 1 == transform_.rank() && largest_prime(width) > largest_windowless_prime) {
      for (const Passes& real : windows(leading, width, width + width / 2, false)) add_all(real, {});
    }
  }

  // A real digit of radix R keeps R / 2 + 1 bins, so odd and large radices waste the least.
  [[nodiscard]] std::vector<std::pair<int, int>> real_digits(const Lengths& lengths) const {
    std::vector<std::tuple<double, int, int>> rated;
    const int usual = transform_.precision == Precision::f64 ? 16 : 25;
    // In the half spectra of such rows, the largest radix is always slower than its estimate.
    const bool spares_largest = transform_.rank() == 1 && transform_.course == Course::forward &&
                                !transform_.expressed(part::after) && transform_.axes.front().length > max_radix &&
                                transform_.axes.front().length <= 8192;
    for (int axis = 0; axis < 3; ++axis) {
      for (Word radix = 1; radix <= std::min<Word>(lengths[axis], max_radix - Word{spares_largest}); ++radix) {
        if (lengths[axis] % radix != 0 || radix > largest_direct_ + 3) continue;
        Lengths left = lengths;
        left[axis] /= radix;
        double stages = 3;
        for (const Word length : left)
          stages += static_cast<double>(radices_for(std::max<Word>(length, 1), usual).size());
        const Word bins = radix / 2 + 1;
        rated.emplace_back(stages * static_cast<double>(bins) / static_cast<double>(radix) * (1 + 0.02 * axis), axis,
                           radix);
      }
    }
    std::ranges::sort(rated);
    std::vector<std::pair<int, int>> best;
    for (const auto& [cost, axis, radix] : rated) {
      if (best.size() < 4 && cost < 1.25 * std::get<0>(rated.front())) best.emplace_back(axis, radix);
    }
    return best;
  }

  // From the outermost axis in. A prime too large for a butterfly takes a window, alone or with its whole axis.
  Choices over(Lengths lengths, bool real, bool only_columns = false) {
    const auto rough = std::ranges::find_if(lengths, [&](Word length) { return length > 0 && !is_direct(length); });
    if (rough == lengths.end()) return cuts(lengths, real, only_columns);
    const auto axis = static_cast<int>(rough - lengths.begin());
    Lengths after = lengths;
    std::fill_n(after.begin(), axis + 1, 0);
    const Choices later = over(after, false, only_columns);
    Word primes = 1;
    for (const Word prime : prime_factors(*rough)) primes *= prime > largest_in_tile_ ? prime : 1;

    Choices all;
    for (const Word signal : std::set{primes, *rough}) {
      Lengths before = lengths;
      std::fill(before.begin() + axis, before.end(), 0);
      if (signal < *rough) before[axis] = *rough / signal;
      const Choices windowed = chained(cuts(before, real, true), windows(axis, signal, 2 * signal - 1, false));
      std::ranges::copy(chained(windowed, later), std::back_inserter(all));
      if (signal == *rough || after != Lengths{} || only_columns || signal < tile_ / blocks_ / 16) continue;
      // The bins of one long window lie far apart, so a last pass that transforms nothing may interleave them.
      PassRecipe interleaving{.stages_source = true};
      interleaving.lengths[axis] = 1;
      std::ranges::copy(chained(windowed, {{interleaving}}), std::back_inserter(all));
    }
    return all;
  }

  // Nothing is sorted on the way there and back, so the rows may also come first. The passes that meet DRAM then have
  // long runs.
  Choices cuts_in_either_order(Lengths lengths) {
    Choices all = cuts(lengths, transform_.real(), false);
    const auto reverse = [&](Lengths& own) { std::reverse(own.begin(), own.begin() + transform_.rank()); };
    reverse(lengths);
    rows_first_ = true;
    for (Passes& passes : cuts(lengths, transform_.real(), true)) {
      for (PassRecipe& pass : passes) reverse(pass.lengths);
      if (passes.size() > 1) all.push_back(std::move(passes));
    }
    return all;
  }

  // The fewest passes that fit, and one more.
  Choices cuts(const Lengths& lengths, bool real, bool only_columns) {
    if (lengths == Lengths{}) return Choices(1);
    Choices all;
    int useful_counts = 0;
    for (int count = 1; count <= 6 && useful_counts < (blocks_ > 1 ? 1 : 2); ++count) {
      Choices some = cuts_into(count, lengths, real, only_columns);
      some.resize(std::min(some.size(), most_choices / 2));
      useful_counts += all.empty() && some.empty() ? 0 : 1;
      all.insert(all.end(), some.begin(), some.end());
    }
    return all;
  }

  Choices cuts_into(int count, const Lengths& lengths, bool real, bool only_columns) {
    const auto fits = [&](const Lengths& part, bool columns) {
      return raders_primes(part).size() <= 1 && held(part) <= (real ? 2 : 1) * tile_ / (columns ? columns_ : 1);
    };
    if (count == 1) return fits(lengths, only_columns) ? Choices{{{.lengths = lengths}}} : Choices{};
    if (static_cast<double>(volume(lengths)) > 2 * std::pow(tile_, count)) return {};

    // Tiles are most alike where a pass over columns takes a little less than an even share.
    const double ideal = std::pow(static_cast<double>(volume(lengths)) * (rows_first_ && lengths[0] > 0 ? 36 : 1) /
                                      (only_columns && !rows_first_ ? 1 : 6),
                                  1.0 / count);
    std::vector<std::pair<double, Lengths>> firsts;
    Lengths first{};
    for (int axis = 0; axis < 3; first[axis] = lengths[axis], ++axis) {
      for (const Word factor : lengths[axis] > 0 ? divisors(lengths[axis]) : std::vector<Word>{}) {
        first[axis] = factor;
        if (factor == 1 || volume(first) == volume(lengths) || !fits(first, !rows_first_ || lengths[0] == 0)) continue;
        // Rader's twiddles cost a stage unless its prime is the last of the axis.
        if (factor < lengths[axis] && !raders_primes({factor}).empty() && raders_primes({lengths[axis]}).size() == 1)
          continue;
        double stages = 0;
        for (const Word length : {factor, lengths[axis] / factor})
          stages += length > tile_ ? 0 : static_cast<double>(radices_for(length, 25).size());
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
      if (Choices rest = cuts_into(count - 1, left, false, only_columns); !rest.empty())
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

  // A convolution of `signal` points in a window of at least `least`.
  Choices windows(int axis, Word signal, Word least, bool exactly) {
    std::vector<std::pair<double, Word>> rated;
    const int usual = transform_.precision == Precision::f64 ? 16 : 25;
    for (const Word length : exactly ? std::vector{least} : smooth_lengths(least, least + least / 3 + 2, 7)) {
      // Larger butterflies leave room for fewer warps.
      rated.emplace_back(std::min(work_of(length, usual), 1.1 * work_of(length, usual * 32 / 25)), length);
    }
    std::ranges::sort(rated);
    rated.resize(std::min<std::size_t>(rated.size(), 3));
    std::vector<Choices> by_length;
    for (const auto& [work, length] : rated) {
      Lengths window{};
      window[axis] = length;
      by_length.push_back(cuts(window, transform_.real() && transform_.convolves(), false));
      // Columns that fit a tile never gain by a split.
      if (length <= tile_ / 8) by_length.back().resize(1);
    }
    Choices all;
    for (std::size_t rank = 0; rank < (exactly ? most_choices : 9); ++rank) {
      for (const Choices& choices : by_length) {
        if (rank < choices.size()) all.push_back(choices[rank]);
      }
    }
    return there_and_back(std::move(all), signal);
  }

  const Transform& transform_;
  int blocks_;
  bool spreads_;  // whether there are so few rows that a cluster for each puts idle SMs to work
  Word tile_;     // the most points in a tile
  Word columns_;  // the fewest that fill a sector
  Word largest_direct_;
  Word largest_in_tile_;
  bool rows_first_ = false;
  std::vector<Recipe> outlines_;
};

}  // namespace

std::vector<Recipe> outlines_for(const Transform& transform, const Card& card) {
  std::vector<Recipe> all;
  const auto add = [&](Word largest_direct, Word largest_raders) {
    for (const int blocks : card.has_clusters ? std::vector{1, 10} : std::vector{1})
      std::ranges::copy(Outliner(transform, card, blocks, largest_direct, largest_raders).outlines(),
                        std::back_inserter(all));
  };
  const Word direct = largest_direct_prime(transform);
  add(direct, direct);
  if (transform.convolves()) return all;
  std::set<Word> primes;
  for (const Axis& axis : transform.axes)
    std::ranges::copy(prime_factors(axis.length), std::inserter(primes, primes.end()));
  // A padded window must fit a block.
  std::erase_if(primes, [&](Word prime) {
    return prime <= 31 || prime > card.shared_bytes_per_block / transform.point_bytes() / 3;
  });
  // The largest may be better off with a chirp, while the others take Rader's algorithm.
  for (const Word prime : primes | std::views::reverse | std::views::take(2)) {
    if (prime > direct) add(direct, prime);
  }
  if (!primes.empty() && *primes.begin() <= direct) add(31, *primes.rbegin());
  return all;
}

}  // namespace onetrip
