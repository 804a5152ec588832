// A model of a launch's time. It only ranks routes: no figure that is reported comes from it.
#pragma once

#include <array>
#include <string_view>

#include "onetrip/planner/transform.hpp"

namespace onetrip {

struct Launch;

// A launch takes its fixed costs, plus a smooth maximum of the times that the other resources are busy. Latency is the
// time for which one block after another waits, so it includes a share of the rest.
enum class Resource : std::uint8_t { fixed, dram, l2, requests, issue, l1, latency, count };

// What a launch asks of the card, each in roughly microseconds. The name starts with its resource.
namespace demand {
enum : std::uint8_t {
  fixed_launch,
  fixed_counters,
  fixed_code,
  fixed_starved,
  fixed_l2_bytes,
  fixed_half_lines,
  fixed_joined_blocks,
  fixed_cluster_ramp,
  fixed_half_line_reads,
  fixed_crowding_tables,
  fixed_narrow_band,
  fixed_thin_fetches,
  fixed_lone_group,
  fixed_late_fetches,
  fixed_cluster,
  fixed_partial_bursts,
  fixed_window_fetches,
  fixed_frame_bursts,
  fixed_partial_tiles,
  fixed_lone_sectors,
  dram_bytes,
  dram_short_reads,
  dram_short_writes,
  dram_part_sectors,
  dram_large_groups,
  dram_spilled,
  dram_spilled_ring,
  dram_shared_sectors,
  l2_written_sectors,
  l2_crowding,
  l2_tables,
  l2_remote_reads,
  l2_remote_writes,
  l2_remote_permuted,
  l2_few_writers,
  requests_read,
  requests_written,
  issue_arithmetic,
  issue_double,
  issue_edges,
  issue_prefetches,
  issue_code,
  l1_shared,
  l1_remote,
  l1_tables,
  l1_permuted,
  latency_poll,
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
  latency_bulk_alone,
  latency_code,
  latency_conflicts,
  latency_doubles,
  latency_late_reads,
  latency_tables,
  latency_uneven,
  latency_cluster_writes,
  count
};
}

struct Load {
  std::array<double, demand::count> amounts{};
  double exposed = 0;  // that share
};

struct Weight {
  std::string_view name;
  Resource resource;
  double value;
};

// tools/fit_costs.py writes them from a survey.
extern const std::array<Weight, demand::count> weights;
inline constexpr double smoothness = 8;  // the exponent of that maximum

// `footprint` is the bytes of all the memory that the route touches.
Load load_of(const Launch& launch, Word footprint, const Card& card);

double microseconds_of(const Load& load);

}  // namespace onetrip
