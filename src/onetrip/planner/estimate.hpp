// A model of a launch's time. It only ranks routes: no figure that is reported comes from it.
#pragma once

#include <array>
#include <string_view>

#include "onetrip/planner/transform.hpp"

namespace onetrip {

struct Launch;

// A launch takes its fixed costs, plus a smooth maximum of the times that the other resources are busy.
enum class Resource : std::uint8_t { fixed, dram, l2, requests, issue, l1, latency, count };

// What a launch asks of the card, each in roughly microseconds. The name starts with its resource.
namespace demand {
enum : std::uint8_t {
  fixed_launch,
  fixed_counters,
  fixed_ramp,
  fixed_code,
  fixed_alone,
  fixed_starved,
  fixed_l2_bytes,
  fixed_half_lines,
  fixed_joined_blocks,
  fixed_late_fetches,
  fixed_late_sends,
  fixed_small_tiles,
  fixed_conflicts,
  fixed_first_fetches,
  fixed_cluster_ramp,
  fixed_half_line_reads,
  fixed_window_fetches,
  fixed_crowding_tables,
  fixed_narrow_band,
  fixed_thin_fetches,
  fixed_lone_group,
  dram_bytes,
  dram_short_reads,
  dram_prefetched_reads,
  dram_short_writes,
  dram_far_writes,
  dram_part_sectors,
  dram_large_groups,
  dram_spilled,
  dram_spilled_ring,
  l2_written_sectors,
  l2_read_lines,
  l2_partial_writes,
  l2_partial_powers,
  l2_crowding,
  l2_tables,
  l2_shared_lines,
  l2_remote_reads,
  l2_remote_writes,
  l2_remote_permuted,
  requests_read,
  requests_written,
  issue_arithmetic,
  issue_double,
  issue_twiddles,
  issue_kept_twiddles,
  issue_edges,
  issue_prefetches,
  issue_code,
  issue_few_warps,
  l1_shared,
  l1_remote,
  l1_remote_alone,
  l1_tables,
  l1_permuted,
  latency_block,
  latency_poll,
  latency_exchanges,
  latency_cluster_blocks,
  latency_later_clusters,
  latency_remote,
  latency_loads,
  latency_bulk,
  latency_edges,
  latency_dram,
  latency_turns,
  latency_thread,
  latency_issue,
  latency_stores,
  latency_starved_dram,
  count
};
}

using Load = std::array<double, demand::count>;

struct Weight {
  std::string_view name;
  Resource resource;
  double value;
};

// tools/fit_costs.py writes them from a survey.
extern const std::array<Weight, demand::count> weights;
inline constexpr double smoothness = 3;  // the exponent of that maximum

// `footprint` is the bytes of all the memory that the route touches.
Load load_of(const Launch& launch, Word footprint, const Card& card);

double microseconds_of(const Load& load);

}  // namespace onetrip
