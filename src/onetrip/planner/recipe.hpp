// Every choice that the planner makes for a transform. A route follows from a recipe, and the search varies recipes.
#pragma once

#include <algorithm>
#include <array>
#include <string>

#include "onetrip/planner/transform.hpp"

namespace onetrip {

// A convolution too long for a tile opens with passes over columns, convolves rows, and closes in reverse.
enum class Role : std::uint8_t { transforms, opens, convolves, closes };

struct PassRecipe {
  Role role = Role::transforms;
  // The factor of each axis that the pass takes, or 0. In a convolution it is a factor of the window.
  std::array<Word, 3> lengths{};
  // With a chirp, the factor of the axis that lies in the window. In a pass that transforms, 0 or the one prime that
  // takes Rader's algorithm.
  Word signal = 0;

  int largest_radix = 20;
  int tile_points = 4096;
  int run_bytes = 128;  // that a tile should hold of neighbouring memory
  // Whether the data passes through shared memory on its own, since no stage would access it in order.
  bool stages_source = false;
  bool stages_sink = false;

  int cluster = 1;          // the most blocks that share a tile, by its first digit
  bool sends_late = false;  // or by its second, which leaves each block long runs of a row at both ends
  bool joins_next = false;  // in one launch, meeting in L2

  // Those of a launch's first pass count.
  int points_per_thread = 16;
  bool spares_l1 = false;  // by keeping fewer blocks on an SM

  [[nodiscard]] bool takes_raders() const { return role == Role::transforms && signal > 0; }
  [[nodiscard]] bool interleaves() const { return stages_source && std::ranges::max(lengths) == 1; }
  [[nodiscard]] bool allows_cluster() const { return role == Role::transforms || role == Role::convolves; }
  // Short rows would leave each block only pieces of them. A window takes two exchanges, which pay only where it would
  // crowd an SM.
  [[nodiscard]] bool suits_cluster() const {
    const bool several_axes = std::ranges::count(lengths, 0) < 2;
    return allows_cluster() && (several_axes || std::ranges::max(lengths) >= (role == Role::transforms ? 512 : 8192));
  }
};

inline constexpr int max_recipe_passes = 15;
inline constexpr int max_cluster_blocks = 16;

// C2R has the recipe of the R2C that it undoes, and runs it backwards.
struct Recipe {
  int pass_count = 0;
  std::array<PassRecipe, max_recipe_passes> passes{};
  // The first stage turns real points into half of its bins. With no radix, a chirp computes the half spectrum.
  int real_axis = 0;
  int real_radix = 0;
  int folding_pass = -1;                      // it ends the real part of the transform, and writes a half spectrum
  bool rests_in_output = true;                // between passes, where it can
  Word most_workspace_bytes = Word{2} << 30;  // enough for the start and the end of a launch not to matter
  // For surveys: scales how far a joined pass trails, and how far a prefetch leads.
  int lag_percent = 100;

  // Whether the first pass transforms whole rows, and goes on to a part of another axis.
  [[nodiscard]] bool takes_rows_first(const Transform& transform) const {
    const PassRecipe& first = passes.front();
    if (first.role != Role::transforms || first.lengths[transform.rank() - 1] < transform.axes.back().length)
      return false;
    for (int axis = 0; axis + 1 < transform.rank(); ++axis) {
      if (first.lengths[axis] > 0 && first.lengths[axis] < transform.axes[axis].length) return true;
    }
    return false;
  }
};

}  // namespace onetrip
