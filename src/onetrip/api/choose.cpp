#include "onetrip/api/choose.hpp"

#include <cstring>

#include "onetrip/failure.hpp"
#include "onetrip/jit/cache.hpp"
#include "onetrip/jit/compiler.hpp"
#include "onetrip/jit/sources.hpp"
#include "onetrip/planner/search.hpp"
#include "onetrip/powers/chain_runner.hpp"
#include "onetrip/run/trial.hpp"
#include "onetrip/run/window_tables.hpp"

namespace onetrip {
namespace {

constexpr std::size_t routes_measured = 8;

template <class Value>
std::string_view bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// The search takes longer than a cached plan may, so its result is cached too.
template <class Value, class Find>
Value remembered(std::string_view what, const Transform& transform, const Card& card, const Find& find) {
  std::string key =
      text_of(what, planner_digest(), bytes_of(card), bytes_of(transform.kind), bytes_of(transform.precision),
              transform.in_place, transform.rank(), bytes_of(transform.skipped), bytes_of(transform.dropped),
              transform.takes_spectra, transform.real_signals);
  for (const auto* axes : {&transform.axes, &transform.batches}) {
    for (const Axis& axis : *axes) key += bytes_of(axis);
  }
  const Cache cache = Cache::from_environment();
  Value value;
  if (const auto stored = cache.find(key); stored && stored->size() == sizeof value) {
    std::memcpy(&value, stored->data(), sizeof value);
  } else {
    value = find();
    cache.store(key, bytes_of(value));
  }
  return value;
}

std::vector<Recipe> some_recipes(const Transform& transform, const Card& card, std::size_t count) {
  std::vector<Recipe> recipes = best_recipes(transform, card, count);
  if (recipes.empty())
    throw Failure(ONETRIP_UNSUPPORTED, "the transform is too large: no route has fewer than 2^31 tiles a launch");
  return recipes;
}

Route finished_route(const Transform& transform, const Recipe& recipe, const Card& card) {
  auto route = route_of(transform, recipe, card, Finish::padded);
  if (!route) throw Failure(ONETRIP_INTERNAL_ERROR, "the chosen recipe does not fit the card");
  return std::move(*route);
}

Route likeliest_route(const Transform& transform, const Card& card) {
  return finished_route(
      transform,
      remembered<Recipe>("likeliest", transform, card, [&] { return some_recipes(transform, card, 1).front(); }), card);
}

std::vector<powers::Chain> chains_of(const Transform& transform, const Card& card) {
  const auto dense = powers::dense_form(transform);
  return dense ? powers::chains_for(*dense, card) : std::vector<powers::Chain>{};
}

std::unique_ptr<Runner> built_runner(const Transform& transform, const Card& card, Taps taps) {
  if (const auto dense = powers::dense_form(transform)) {
    for (const powers::Chain& chain : powers::chains_for(*dense, card)) {
      if (auto runner = powers::run_chain(*dense, chain, taps)) return runner;
    }
  }
  return nullptr;
}

std::unique_ptr<Runner> compiled_runner(const Transform& transform, Route route, const Card& card, Taps taps) {
  return run_route(transform, std::move(route), card, taps,
                   [&](const Transform& filter) { return choose_runner(filter, card, {}, false); });
}

// A recipe of no passes stands for the kernels that are built ahead.
Recipe fastest_recipe(const Transform& transform, const Card& card, Taps taps) {
  const std::vector<Recipe> recipes = some_recipes(transform, card, routes_measured);
  on_all_cores(recipes.size(),
               [&](std::size_t i) { machine_code_of(finished_route(transform, recipes[i], card), card); });
  std::vector<std::unique_ptr<Runner>> runners;
  runners.reserve(recipes.size() + 1);
  for (const Recipe& recipe : recipes)
    runners.push_back(compiled_runner(transform, finished_route(transform, recipe, card), card, taps));
  if (auto built = built_runner(transform, card, taps)) runners.push_back(std::move(built));
  const std::vector<double> times = Trial(transform).microseconds(runners);
  const auto best = static_cast<std::size_t>(std::ranges::min_element(times) - times.begin());
  return best < recipes.size() ? recipes[best] : Recipe{};
}

}  // namespace

std::unique_ptr<Runner> choose_runner(const Transform& transform, const Card& card, Taps taps, bool measures) try {
  if (measures) {
    const auto recipe =
        remembered<Recipe>("fastest", transform, card, [&] { return fastest_recipe(transform, card, taps); });
    if (recipe.pass_count > 0) return compiled_runner(transform, finished_route(transform, recipe, card), card, taps);
  }
  if (auto runner = built_runner(transform, card, taps)) return runner;
  return compiled_runner(transform, likeliest_route(transform, card), card, taps);
} catch (const ClusterTooLarge&) {
  Card smaller = card;
  smaller.has_clusters = 0;
  return choose_runner(transform, smaller, taps, measures);
}

void precompile(const Transform& transform, const Card& card) {
  if (!chains_of(transform, card).empty()) return;
  const Route route = likeliest_route(transform, card);
  machine_code_of(route, card);
  for (const Window& window : route.windows) {
    if (const auto filter = filter_transform(transform, window)) precompile(*filter, card);
  }
}

}  // namespace onetrip
