#include "planner/estimate.hpp"

#include <algorithm>

namespace cufft_bench {

int blocks_per_sm(const Kernel& kernel, const CardLimits& card) {
  // A tile lies in registers, half of which hold points.
  constexpr int point_bytes_per_sm = 128 << 10;
  return std::max(1,
                  std::min(point_bytes_per_sm / kernel.tile_bytes(), card.shared_bytes_per_sm / kernel.shared_bytes));
}

// The time of the busiest SM: a start, its first tile with nothing to overlap, and its other tiles at full rate.
// The constants are a fit to tools/survey_routes on an H100 and an H200. Only their ratios matter.
double estimate_microseconds(const Kernel& kernel, const Problem& problem, const CardLimits& card) {
  const bool two_passes = kernel.second_length > 1;
  const bool stays_in_l2 = problem.moved_bytes() <= 0.75 * card.l2_bytes;
  const double start = kernel.family == Family::fused ? 6.0 : kernel.role == Role::last ? 3.7 : two_passes ? 2.7 : 2.2;
  const double first_tile_per_kib = two_passes ? 0.125 : 0.07;
  const double other_tiles_per_kib = kernel.cost * (stays_in_l2 && !two_passes ? 0.048 : 0.078);

  const auto tiles = ceil_div<std::int64_t>(complex_length(problem) * problem.batch, kernel.tile_points);
  const auto other_tiles = static_cast<double>(ceil_div<std::int64_t>(tiles, card.sm_count) - 1);
  return start + kernel.tile_bytes() / 1024.0 * (first_tile_per_kib + other_tiles * other_tiles_per_kib);
}

}  // namespace cufft_bench
