#include "onetrip/planner/route.hpp"

#include "fftmath/bits.hpp"
#include "onetrip/planner/launches.hpp"

namespace onetrip {
namespace {

// In microseconds. Surveys time in a graph, which hides it.
constexpr double launch_outside_graph = 0.3;

Transform undoing(Transform transform) {
  transform.kind = Kind::r2c;
  for (auto* axes : {&transform.axes, &transform.batches}) {
    for (Axis& axis : *axes) std::swap(axis.input_stride, axis.output_stride);
  }
  return transform;
}

// Adds a share that does the whole of `transform`. False if it does not fit the card.
bool add_share(const Transform& transform, const Recipe& recipe, const Card& card, Finish finish, Route& route) {
  const bool undone = transform.kind == Kind::c2r;
  const Transform forward = undone ? undoing(transform) : transform;
  Flow flow = flow_of(forward, recipe);
  const Placement placement = place_passes(forward, undone, recipe, flow);
  Share share;
  Word used = placement.workspace_bytes;
  for (const PlacedLaunch& placed : placement.launches) {
    auto launch = launch_of(placed, undone, recipe, card, finish, used);
    if (!launch) return false;
    for (LaunchPass& pass : launch->passes) {
      pass.window = flow.passes[pass.number].window;
      if (pass.tile.table_digits.empty()) continue;
      Window& window = flow.windows[pass.window];
      Word earlier = 1;
      for (const auto& digit : window.table_digits) earlier *= digit.first;
      for (const auto& [size, weight] : pass.tile.table_digits)
        window.table_digits.emplace_back(size, weight * earlier);
    }
    share.launches.push_back(std::move(*launch));
  }
  if (undone) std::ranges::reverse(share.launches);
  const Word footprint = transform.bins() * transform.stored_bytes() * (transform.in_place ? 1 : 2) + used;
  for (Launch& launch : share.launches) launch.load = load_of(launch, footprint, card);
  route.shares.push_back(std::move(share));
  if (!transform.takes_spectra) route.windows = std::move(flow.windows);
  route.workspace_bytes = std::max(route.workspace_bytes, used);
  return true;
}

}  // namespace

Word workspace_allowance(const Transform& transform) {
  return transform.length() * transform.batch() * transform.stored_bytes() /
             (transform.real() || transform.real_signals ? 2 : 1) +
         (Word{64} << 20);
}

std::optional<Route> route_of(const Transform& transform, const Recipe& recipe, const Card& card, Finish finish) {
  Route route;
  if (!add_share(transform, recipe, card, finish, route)) return std::nullopt;
  const Word allowed = std::min(workspace_allowance(transform), recipe.most_workspace_bytes);
  if (route.workspace_bytes > allowed && !transform.batches.empty()) {
    const Axis whole = transform.batches.front();
    const Word fitting = std::max<Word>(
        1, static_cast<Word>(0.98 * static_cast<double>(allowed) / static_cast<double>(route.workspace_bytes) *
                             static_cast<double>(whole.length)));
    const Word each = ceil_div(whole.length, ceil_div(whole.length, fitting));
    route = {};
    for (const auto& [length, repeats] : {std::pair(each, whole.length / each), {whole.length % each, 1}}) {
      if (length == 0) continue;
      Transform part = transform;
      part.batches.front().length = length;
      if (length == 1) part.batches.erase(part.batches.begin());
      if (!add_share(part, recipe, card, finish, route)) return std::nullopt;
      route.shares.back().repeats = repeats;
      route.shares.back().input_step = length * whole.input_stride * transform.input_element_bytes();
      route.shares.back().output_step = length * whole.output_stride * transform.output_element_bytes();
      route.shares.back().spectra_step = length * whole.spectrum_stride * transform.point_bytes();
    }
  }
  for (const Share& share : route.shares) {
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
        text += std::array{"", "r", "r", "*"}.at(stage.operation) + std::to_string(stage.radix);
      }
      Word width = 1;
      for (const Loop& loop : pass.tiling.inside) width *= loop.count;
      text += 'x' + std::to_string(width);
    }
    text += '/' + std::to_string(launch.threads);
    if (launch.cluster_blocks > 1)
      text += (launch.passes.front().tiling.sharing.late() ? 'C' : 'c') + std::to_string(launch.cluster_blocks);
  }
  return text;
}

}  // namespace onetrip
