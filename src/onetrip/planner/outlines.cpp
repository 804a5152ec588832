#include "onetrip/planner/outlines.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <span>
#include <tuple>

#include "onetrip/planner/cuts.hpp"
#include "onetrip/planner/factors.hpp"

namespace onetrip {
namespace {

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

class Outliner : Cutter {
 public:
  Outliner(const Transform& transform, const Card& card, const Cutter& cutter)
      : Cutter(cutter),
        transform_(transform),
        spreads_(transform.rank() == 1 && 8 * transform.batch() <= card.sm_count) {}

  std::vector<Recipe> outlines() && {
    Lengths all{};
    for (int axis = 0; axis < transform_.rank(); ++axis) all[axis] = transform_.axes[axis].length;
    const bool direct = std::ranges::all_of(transform_.axes, [&](const Axis& axis) { return is_direct(axis.length); });
    if (transform_.convolves()) {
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
    if (direct && transform_.rank() > 1 && !transform_.convolves()) add_rows_first(all);
    return std::move(outlines_);
  }

 private:
  [[nodiscard]] std::array<int, 3> inside_out() const {
    return transform_.rank() == 2 ? std::array{1, 0, 2} : std::array{2, 1, 0};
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
    return any || largest_in_tile == largest_direct;
  }

  void add(const Passes& passes, Recipe recipe) {
    if (passes.size() > max_recipe_passes) return;
    recipe.pass_count = static_cast<int>(passes.size());
    std::ranges::copy(passes, recipe.passes.begin());
    recipe.rests_in_output = std::ranges::none_of(passes, &PassRecipe::interleaves);
    if (!assign_primes(recipe)) return;
    bool needs_cluster = false;
    for (int i = 0; blocks > 1 && i < recipe.pass_count; ++i) {
      PassRecipe& pass = recipe.passes[i];
      const bool of_columns = pass.lengths[transform_.rank() - 1] == 0 ||
                              (i + 1 < recipe.pass_count && i != recipe.folding_pass && pass.role != Role::convolves);
      const Word points =
          held(pass.lengths) * (of_columns ? 4 * columns : 1) / (i == 0 && recipe.real_radix > 0 ? 2 : 1);
      // Four blocks on an SM hide each other's waits.
      const Word wanted = points / (tile / blocks / 4) + 1;
      if (pass.suits_cluster() && (wanted > 2 || (spreads_ && points >= 2048 && recipe.pass_count == 1)))
        pass.cluster = static_cast<int>(std::min<Word>(wanted + 1, max_cluster_blocks)), needs_cluster = true;
    }
    if (blocks > 1 && !needs_cluster) return;
    outlines_.push_back(recipe);
    if (!needs_cluster || transform_.rank() > 1 || recipe.pass_count > 1 || recipe.passes.front().signal > 0 ||
        passes.front().role != Role::transforms)
      return;
    // The number of blocks settles the radices, so one is no guide to another.
    recipe.passes.front().sends_late = true;
    for (const int cluster : {6, 8, 11, max_cluster_blocks})
      outlines_.emplace_back(recipe).passes.front().cluster = cluster;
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

  // The rows' pass also takes a part of another axis, such as the factors beside a large prime. Its bins join several
  // rows into one stretch, in which the later passes have aligned columns even if a row's length is odd.
  void add_rows_first(const Lengths& lengths) {
    const int last = transform_.rank() - 1;
    Choices choices = cuts_from_rows(lengths, transform_.real(), inside_out());
    std::erase_if(choices, [&](const Passes& passes) {
      return !Recipe{.passes = {passes.front()}}.takes_rows_first(transform_);
    });
    // A large prime in the middle axis takes a pass, so the other two share one.
    if (last == 2 && !raders_primes({lengths[1]}).empty()) {
      std::ranges::copy_if(
          cuts_from_rows(lengths, transform_.real(), {2, 0, 1}), std::back_inserter(choices),
          [](const Passes& passes) { return passes.front().lengths[0] > 0 && passes.front().lengths[1] == 0; });
    }
    if (!transform_.real()) {
      for (const Passes& passes : choices) add(passes, {});
      return;
    }
    Lengths rows{};
    rows[last] = lengths[last];
    const auto digits = real_digits(rows);
    for (const Passes& passes : choices) {
      if (!raders_primes(passes.front().lengths).empty()) continue;
      for (const auto& [axis, radix] : digits) add(passes, {.real_axis = axis, .real_radix = radix, .folding_pass = 0});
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
        if (lengths[axis] % radix != 0 || radix > largest_direct + 3) continue;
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
    for (const Word prime : prime_factors(*rough)) primes *= prime > largest_in_tile ? prime : 1;

    Choices all;
    for (const Word signal : std::set{primes, *rough}) {
      Lengths before = lengths;
      std::fill(before.begin() + axis, before.end(), 0);
      if (signal < *rough) before[axis] = *rough / signal;
      const Choices windowed = chained(cuts(before, real, true), windows(axis, signal, 2 * signal - 1, false));
      std::ranges::copy(chained(windowed, later), std::back_inserter(all));
      if (signal == *rough || after != Lengths{} || only_columns || signal < tile / blocks / 16) continue;
      // The bins of one long window lie far apart, so a last pass that transforms nothing may interleave them.
      PassRecipe interleaving{.stages_source = true};
      interleaving.lengths[axis] = 1;
      std::ranges::copy(chained(windowed, {{interleaving}}), std::back_inserter(all));
    }
    return all;
  }

  // Nothing is sorted on the way there and back, so the rows may also come first. The passes that meet DRAM then have
  // long runs.
  Choices cuts_in_either_order(const Lengths& lengths) {
    Choices all = cuts(lengths, transform_.real(), false);
    std::ranges::copy(cuts_from_rows(lengths, transform_.real(), inside_out()), std::back_inserter(all));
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
      if (length <= tile / 8) by_length.back().resize(1);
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
  bool spreads_;  // whether there are so few rows that a cluster for each puts idle SMs to work
  std::vector<Recipe> outlines_;
};

}  // namespace

std::vector<Recipe> outlines_for(const Transform& transform, const Card& card) {
  std::vector<Recipe> all;
  const auto add = [&](Word largest_direct, Word largest_raders) {
    for (const int blocks : card.has_clusters ? std::vector{1, 10} : std::vector{1}) {
      const Word tile = blocks * card.shared_bytes_per_block /
                        (transform.rests_as_stored ? transform.stored_bytes() : transform.point_bytes());
      const Cutter cutter{blocks, tile, 32 / transform.point_bytes(), largest_direct, largest_raders};
      std::ranges::copy(Outliner(transform, card, cutter).outlines(), std::back_inserter(all));
    }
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
