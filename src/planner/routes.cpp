#include "planner/routes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "planner/estimate.hpp"

namespace cufft_bench {
namespace {

using Chain = std::vector<const Kernel*>;

// Enough for a launch's start and end not to matter.
constexpr std::int64_t scratch_target_bytes = std::int64_t{512} << 20;

std::int64_t group_tiles(const Kernel& kernel) {
  return std::int64_t{kernel.length} * kernel.columns / kernel.tile_points;
}

bool fits(const Kernel& kernel, const CardLimits& card) {
  constexpr int static_shared_bytes = 16;
  if (kernel.shared_bytes + static_shared_bytes > card.shared_bytes_per_block) return false;
  // A large L2 is two halves that copy each other's lines, and the input and output stream through it too.
  if (kernel.family == Family::fused) return group_tiles(kernel) * kernel.tile_bytes() <= card.l2_bytes / 3;
  return kernel.family != Family::cluster || card.has_clusters;
}

// Extends `chain`, which has built spectra of `done` points, in every way that ends at `length`.
void extend(Chain& chain, std::int64_t done, std::int64_t length, const Chain& kernels, std::vector<Chain>& chains) {
  for (const Kernel* kernel : kernels) {
    const std::int64_t reached = done * kernel->length;
    const bool starts = kernel->role == Role::whole || kernel->role == Role::first;
    if (starts != chain.empty() || reached > length || kernel->columns > (starts ? length / reached : done)) continue;
    chain.push_back(kernel);
    if (reached == length) {
      // The first pass sorts the digits of at most two more.
      if (kernel->role == Role::later || (kernel->role != Role::first && chain.size() < 3)) chains.push_back(chain);
    } else if (chain.size() < 3 && (kernel->role == Role::first || kernel->role == Role::later)) {
      extend(chain, reached, length, kernels, chains);
    }
    chain.pop_back();
  }
}

// The second pass trails by a group, and by the first pass's tiles that are in flight. Less makes it wait; more
// lets its input fall out of L2.
Schedule schedule_for(const Kernel& kernel, std::int64_t points, bool needs_ring, const CardLimits& card) {
  const int in_flight =
      std::min(card.sm_count * blocks_per_sm(kernel, card) / 2, card.l2_bytes / 6 / kernel.tile_bytes());
  Schedule schedule{.tiles = static_cast<int>(points / kernel.tile_points),
                    .log2_group_tiles = log2_of(group_tiles(kernel))};
  schedule.lag = std::min(schedule.tiles, schedule.group_tiles() + in_flight);
  if (needs_ring) schedule.slots = schedule.fewest_slots() + in_flight / schedule.group_tiles();
  return schedule;
}

Route route_along(Chain chain, const Problem& problem, const CardLimits& card) {
  const std::int64_t signal_bytes = problem.length * bytes_per_point(problem.precision);
  Route route;
  route.signals = problem.batch;
  if (problem.in_place() && chain.size() > 1) {
    route.signals = std::clamp<std::int64_t>(scratch_target_bytes / signal_bytes, 1, problem.batch);
    route.scratch_bytes = route.signals * signal_bytes;
  }
  if (const Kernel& last = *chain.back(); last.family == Family::fused) {
    route.schedule = schedule_for(last, route.signals * problem.length, problem.in_place() && chain.size() == 1, card);
    route.scratch_bytes += route.schedule.slots * signal_bytes;
    route.counter_bytes = (route.schedule.groups() + 1) * sizeof(GroupProgress);
  }
  for (const Kernel* kernel : chain) route.estimated_microseconds += estimate_microseconds(*kernel, problem, card);
  route.kernels = std::move(chain);
  return route;
}

}  // namespace

std::string describe(const Route& route) {
  std::vector<std::string> names;
  names.reserve(route.kernels.size());
  for (const Kernel* kernel : route.kernels) names.push_back(describe(*kernel));
  return fmt::format("{}", fmt::join(names, " + "));
}

std::vector<Route> routes_for(const Problem& problem, const CardLimits& card) {
  if (!is_power_of_two(problem.length) || log2_of(problem.length) > max_log2_length) return {};
  Chain usable;
  for (const Kernel& kernel : tuned_kernels()) {
    if (kernel.precision == problem.precision && fits(kernel, card)) usable.push_back(&kernel);
  }
  Chain empty;
  std::vector<Chain> chains;
  extend(empty, 1, problem.length, usable, chains);

  std::vector<Route> routes;
  for (Chain& chain : chains) {
    Route route = route_along(std::move(chain), problem, card);
    if (route.workspace_bytes() <= problem.input_bytes()) routes.push_back(std::move(route));
  }
  std::ranges::stable_sort(routes, {}, &Route::estimated_microseconds);
  return routes;
}

}  // namespace cufft_bench
