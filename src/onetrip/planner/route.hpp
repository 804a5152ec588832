// A transform as launches and their buffers. No CUDA is called.
#pragma once

#include <optional>

#include "onetrip/planner/estimate.hpp"
#include "onetrip/planner/flow.hpp"
#include "onetrip/planner/shares.hpp"
#include "onetrip/planner/stages.hpp"

namespace onetrip {

// A cluster lies within one group of SMs, which has about so many.
inline constexpr int sms_in_group = 16;

struct LaunchPass {
  TileProgram tile;
  Tiling tiling;
  Place source;
  Place sink;
  int number = 0;  // in the recipe
  int window = -1;
  Word lag = 0;
};

struct Launch {
  std::vector<LaunchPass> passes;  // in the order in which they run
  int point_bytes = 8;
  int threads = 0;
  int resident_blocks = 0;
  int cluster_blocks = 1;
  int registers = 0;
  Word shared_bytes = 0;
  Word l1_bytes = 0;  // what the resident blocks leave of an SM's memory
  // If not 0, the percentage of the most shared memory that an SM is to set aside. More blocks would starve L1.
  int carve_out = 0;
  Word blocks = 0;
  bool tabled = true;        // whether its windows have tables, where a convolution has no expression
  bool may_descend = false;  // through memory
  bool sums = false;         // as in Program

  // Where a block fetches the source of a later one into L2.
  Word prefetch_lead = 0;     // in blocks, or 0
  Word prefetch_bytes = 0;    // as in Pass
  Word whole_signals = 0;     // as in Pass
  Word last_tile_offset = 0;  // in bytes. That tile may be a smaller one, so no stretch reaches into it
  bool fits_l2 = false;       // so that this batch skips the prefetches, which its kernel has for larger ones

  // Where passes share the launch.
  Word groups = 1;
  Word group_bytes = 0;
  Word slots = 0;
  Word slot_bytes = 0;
  Word discards = 0;
  Word resting_bytes = 0;  // between the passes at any time
  double crowding = 0;     // the share of the lag that they want and L2 has no room for
  Word counter_offset = 0;
  Word counter_bytes = 0;

  Load load{};

  [[nodiscard]] bool prefetches() const { return prefetch_lead > 0 && !fits_l2; }
  // Whether a cluster's blocks may share an SM. One on each leaves SMs idle unless their number divides a group's.
  // Blocks that fetch from each other lose more than that by sharing.
  [[nodiscard]] bool packs_clusters() const {
    const auto fetches = [](const Stage& stage) { return stage.source.remote > 0; };
    return sms_in_group % cluster_blocks != 0 && std::ranges::none_of(passes.front().tile.stages, fetches);
  }
  [[nodiscard]] Word descending_tiles(const LaunchPass& pass) const {
    return !may_descend ? 0 : passes.size() > 1 ? pass.tiling.group_tiles : cluster_blocks;
  }
};

struct Route : Shares<Launch> {
  std::vector<Window> windows;  // those that need tables
  Scatter scatter{};
  Word signals_within = 1;  // one step of the first batch axis
  Word partial_sums = 0;    // of each result, where the expressions sum
  double microseconds = 0;  // an estimate
};

// A draft is much quicker, and its estimate lacks only the conflicts between banks.
enum class Finish : std::uint8_t { draft, padded };

// Nothing if the recipe does not fit the card.
std::optional<Route> route_of(const Transform& transform, const Recipe& recipe, const Card& card, Finish finish);

// For example "r16.16x32 > 16.16x9": the radices and the width of each pass's tile.
// ">" joins passes that meet in L2, "+" separates launches, and "c" or "C" counts a cluster's blocks.
std::string describe(const Route& route);

}  // namespace onetrip
