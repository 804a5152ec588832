// Ways to cut axes into passes whose tiles fit.
#pragma once

#include <vector>

#include "onetrip/planner/recipe.hpp"

namespace onetrip {

using Passes = std::vector<PassRecipe>;
using Choices = std::vector<Passes>;
using Lengths = std::array<Word, 3>;  // 0 for an axis that is not meant

inline constexpr std::size_t most_choices = 48;

// Each of `first`, followed by each of `second`. Both start with their likeliest, and so does the result.
Choices chained(const Choices& first, const Choices& second);

struct Cutter {
  int blocks;    // with several, a tile is a cluster's
  Word tile;     // the most points in one
  Word columns;  // the fewest that fill a sector
  // Primes above the first take Rader's algorithm up to the second, and beyond that a chirp.
  Word largest_direct;
  Word largest_in_tile;

  [[nodiscard]] bool is_direct(Word length) const;
  [[nodiscard]] std::vector<Word> raders_primes(const Lengths& lengths) const;
  // The points that a tile holds for those lengths.
  [[nodiscard]] Word held(const Lengths& lengths) const;

  // From the outermost axis in: the fewest passes that fit, and one more.
  [[nodiscard]] Choices cuts(const Lengths& lengths, bool real, bool only_columns) const;
  // Into several passes. `order` lists the axes, and starts with that of the rows.
  [[nodiscard]] Choices cuts_from_rows(const Lengths& lengths, bool real, const std::array<int, 3>& order) const;
};

}  // namespace onetrip
