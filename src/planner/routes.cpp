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

bool can_start(const Kernel& kernel, const Problem& problem) {
  const std::int64_t length = complex_length(problem);
  if (problem.shape.rank == 2 && kernel.family == Family::rows) return kernel.length == problem.shape.width();
  if (kernel.image_width != (problem.shape.rank == 2 ? problem.shape.width() : 0)) return false;
  if (kernel.role == Role::first) return std::int64_t{kernel.length} * kernel.columns <= length;
  return kernel.role == Role::whole && kernel.length == length;
}

// After `launches` that have built spectra of `done` points. The first pass sorts the digits of at most two more.
bool can_follow(const Kernel& kernel, std::size_t launches, std::int64_t done, const Problem& problem) {
  const bool image = problem.shape.rank == 2;
  const std::int64_t reached = done * kernel.length;
  if (kernel.role == Role::last) return launches == 1 && reached == problem.length() && kernel.columns <= done;
  if (kernel.role != Role::later && !(image && kernel.role == Role::columns)) return false;
  return launches == 1 ? reached <= problem.length() : reached == problem.length();
}

// Extends `chain`, which has built spectra of `done` points, in every way that ends the transform.
void extend(Chain& chain, std::int64_t done, const Problem& problem, const Chain& kernels, std::vector<Chain>& chains) {
  if (done == complex_length(problem) && !chain.empty()) return chains.push_back(chain);
  for (const Kernel* kernel : kernels) {
    if (!(chain.empty() ? can_start(*kernel, problem) : can_follow(*kernel, chain.size(), done, problem))) continue;
    chain.push_back(kernel);
    extend(chain, done * kernel->length, problem, kernels, chains);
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
  const std::int64_t signal_bytes = complex_length(problem) * bytes_per_point(problem.precision);
  Route route;
  route.kernels = std::move(chain);
  route.signals = problem.batch;
  if (problem.in_place() && (route.kernels.front()->role == Role::first || route.middle_length() > 1)) {
    route.signals = std::clamp<std::int64_t>(scratch_target_bytes / signal_bytes, 1, problem.batch);
    route.scratch_bytes = route.signals * signal_bytes;
  }
  if (const Kernel& last = *route.kernels.back(); last.family == Family::fused) {
    const bool needs_ring = problem.in_place() && last.role == Role::whole && last.image_width == 0;
    route.schedule = schedule_for(last, route.signals * problem.length(), needs_ring, card);
    route.scratch_bytes += route.schedule.slots * signal_bytes;
    route.counter_bytes = (route.schedule.groups() + 1) * sizeof(GroupProgress);
  }
  for (const Kernel* kernel : route.kernels)
    route.estimated_microseconds += estimate_microseconds(*kernel, problem, card);
  return route;
}

}  // namespace

int Route::middle_length() const {
  if (kernels.size() == 3) return kernels[1]->length;
  const Kernel& last = *kernels.back();
  return last.family == Family::fused && last.role == Role::last ? last.length / last.second_length : 1;
}

std::string describe(const Route& route) {
  std::vector<std::string> names;
  names.reserve(route.kernels.size());
  for (const Kernel* kernel : route.kernels) names.push_back(describe(*kernel));
  return fmt::format("{}", fmt::join(names, " + "));
}

std::vector<Route> routes_for(const Problem& problem, const CardLimits& card) {
  if (!is_power_of_two(problem.length()) || log2_of(problem.length()) > max_log2_length) return {};
  Chain usable;
  for (const Kernel& kernel : tuned_kernels()) {
    if (kernel.kind == problem.kind && kernel.precision == problem.precision && fits(kernel, card))
      usable.push_back(&kernel);
  }
  Chain empty;
  std::vector<Chain> chains;
  extend(empty, 1, problem, usable, chains);

  std::vector<Route> routes;
  for (Chain& chain : chains) {
    Route route = route_along(std::move(chain), problem, card);
    const Kernel& first = *route.kernels.front();
    if (route.middle_length() > 1 && first.role != Role::first && !first.reorders_rows) continue;
    if (route.workspace_bytes() <= problem.input_bytes()) routes.push_back(std::move(route));
  }
  std::ranges::stable_sort(routes, {}, &Route::estimated_microseconds);
  return routes;
}

}  // namespace cufft_bench
