#include "onetrip/planner/route.hpp"

#include "onetrip/planner/family.hpp"
#include "onetrip/planner/launches.hpp"
#include "onetrip/planner/rests.hpp"

namespace onetrip {
namespace {

// In microseconds. Surveys time in a graph, which hides it; a second launch shows 0.1 to 0.2 more outside one.
constexpr double launch_outside_graph = 0.2;

// Where L2 has room for the data once but not twice, it keeps what lies between two launches only if it drops the rest
// first.
void stream_past_l2(Placement& placement, const Transform& transform, const Card& card) {
  const Word bytes = transform.bins() * transform.point_bytes();
  if (placement.launches.size() == 1 || transform.in_place || transform.convolves() ||
      bytes < bytes_that_stay_in_l2(card) || bytes >= 2 * bytes_that_stay_in_l2(card))
    return;
  for (PlacedLaunch& launch : placement.launches) launch.passes.front().shape.source.streams = 1;
  placement.launches.back().passes.back().shape.sink.streams = 1;
}

// None if they do not fit the card.
std::vector<Launch> launches_of(const Transform& transform, const Recipe& recipe, const Card& card, Finish finish,
                                Word& used, std::vector<Window>& windows) {
  Placement placement = place_passes(transform, recipe);
  stream_past_l2(placement, transform, card);
  std::vector<Launch> launches;
  used = placement.workspace_bytes;
  for (PlacedLaunch& placed : placement.launches) {
    placed.outgrows_l2 = transform.bins() * transform.point_bytes() >= bytes_that_stay_in_l2(card);
    for (PlacedPass& pass : placed.passes) pass.shape.copies_in_bulk = card.has_clusters && transform.kept_signals == 0;
    auto launch = launch_of(placed, recipe, card, finish, used);
    // Each block of a cluster would load scattered bins of a long filter, which costs more than joined passes.
    const bool loads_filter = transform.rank() == 1 && transform.expressions[part::between].loaded_bytes > 0;
    if (!launch || (loads_filter && launch->cluster_blocks > 1)) return {};
    launch->tabled = !transform.expressed(part::between);
    for (LaunchPass& pass : launch->passes) {
      if (pass.window < 0) continue;
      Window& window = placement.windows[pass.window];
      Word earlier = 1;
      for (const auto& digit : window.table_digits) earlier *= digit.first;
      for (const auto& [size, weight] : pass.tile.window.table_digits)
        window.table_digits.emplace_back(size, weight * earlier);
    }
    launches.push_back(std::move(*launch));
  }
  note_rests_in_f16(launches, transform);
  const Word footprint = transform.bins() * transform.stored_bytes() * (transform.in_place ? 1 : 2) + used;
  for (Launch& launch : launches) {
    launch.fits_l2 = footprint <= card.l2_bytes;
    launch.load = load_of(launch, footprint, card);
  }
  // The shares of a batch mostly have the same tables.
  for (Launch& launch : launches) {
    for (LaunchPass& pass : launch.passes) {
      if (!launch.tabled || (pass.window < 0 && !pass.tile.window.is_raders())) continue;
      const Window& window = pass.window < 0 ? pass.tile.window : placement.windows[pass.window];
      pass.window = static_cast<int>(std::ranges::find(windows, window) - windows.begin());
      if (pass.window == std::ssize(windows)) windows.push_back(window);
    }
  }
  return launches;
}

}  // namespace

std::optional<Route> route_of(const Transform& given, const Recipe& recipe, const Card& card, Finish finish) {
  Route route;
  const auto [transform, scatter] = numbered(given);
  route.scatter = scatter;
  route.signals_within = transform.signals_within(0);
  const auto plan = [&](const Transform& part, Word& used) {
    return launches_of(part, recipe, card, finish, used, route.windows);
  };
  if (!route.divide(transform, std::min(transform.workspace_allowance(), recipe.most_workspace_bytes), plan))
    return std::nullopt;
  if (transform.kept_signals > 0) route.partial_sums = plan_rounds(route.shares.front().launches, transform, card);
  for (const Share<Launch>& share : route.shares) {
    for (const Launch& launch : share.launches)
      route.microseconds += static_cast<double>(share.repeats) * (microseconds_of(launch.load) + launch_outside_graph);
  }
  return route;
}

std::string describe(const Route& route) {
  std::string text;
  for (const Launch& launch : route.shares.front().launches) {
    for (const LaunchPass& pass : launch.passes) {
      if (!text.empty()) text += &pass == &launch.passes.front() ? " + " : " > ";
      for (const Stage& stage : pass.tile.stages) {
        if (&stage != &pass.tile.stages.front()) text += '.';
        text +=
            std::array{"", "r", "r", stage.zero_slot > 0 ? "~" : "*"}.at(stage.operation) + std::to_string(stage.radix);
      }
      text += 'x' + std::to_string(pass.tiling.width());
    }
    text += '/' + std::to_string(launch.threads);
    if (launch.cluster_blocks > 1)
      text += (launch.passes.front().tiling.sharing.late() ? 'C' : 'c') + std::to_string(launch.cluster_blocks);
  }
  return text;
}

}  // namespace onetrip
