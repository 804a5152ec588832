#include "planner/estimate.hpp"

#include <algorithm>

namespace cufft_bench {

int blocks_per_sm(const Kernel& kernel, const CardLimits& card) {
  // A tile lies in registers, half of which hold points.
  constexpr std::int64_t point_bytes_per_sm = 128 << 10;
  const auto by_registers = static_cast<int>(point_bytes_per_sm / kernel.tile_points / bytes_per_point(kernel.precision));
  return std::max(1, std::min(by_registers, card.shared_bytes_per_sm / kernel.shared_bytes));
}

double estimate_microseconds(const Kernel& kernel, const Problem& problem, const CardLimits& card) {
  const double kib = static_cast<double>(kernel.tile_points * bytes_per_point(kernel.precision)) / 1024;
  const std::int64_t blocks = ceil_div<std::int64_t>(problem.points(), kernel.tile_points);
  const double per_sm = static_cast<double>(ceil_div<std::int64_t>(blocks, card.sm_count));
  const bool two = kernel.second_length > 1;
  const double latency = (kernel.family == Family::fused ? 5 : two ? 1.35 : 1) + kib * (two ? 0.1 : 0.055);
  return latency + (per_sm - 1) * kib * 0.08 * kernel.cost;
}

}  // namespace cufft_bench
