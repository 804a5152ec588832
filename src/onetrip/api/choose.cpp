#include "onetrip/api/choose.hpp"

#include <cstring>

#include "onetrip/jit/cache.hpp"
#include "onetrip/jit/sources.hpp"
#include "onetrip/jit/threads.hpp"
#include "onetrip/planner/family.hpp"
#include "onetrip/planner/search.hpp"
#include "onetrip/run/trial.hpp"

namespace onetrip {
namespace {

constexpr std::size_t routes_measured = 8;

template <class Value>
std::string bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string bytes_of(const std::vector<Axis>& axes) {
  return bytes_of(axes.size()).append(reinterpret_cast<const char*>(axes.data()), axes.size() * sizeof(Axis));
}

std::string key_of(std::string_view what, const Transform& transform, const Card& card) {
  // This stops compiling when Transform gains a field, so that none is left out.
  const auto& [a, b, c, d, e, f, g, h, i, j] = transform;
  const auto joined = [](const auto&... fields) { return (bytes_of(fields) + ...); };
  return text_of(what, planner_digest(), joined(card, a, b, c, d, e, f, g, h, i, j));
}

// The search takes longer than a cached plan may, so its result is cached too.
std::optional<Recipe> stored_recipe(const std::string& key) {
  const auto stored = Cache::from_environment().find(key);
  if (!stored || stored->size() != sizeof(Recipe)) return std::nullopt;
  Recipe recipe;
  std::memcpy(&recipe, stored->data(), sizeof recipe);
  return recipe;
}

template <class Find>
Recipe remembered(const std::string& key, const Find& find) {
  if (const auto stored = stored_recipe(key)) return *stored;
  const Recipe recipe = find();
  Cache::from_environment().store(key, bytes_of(recipe));
  return recipe;
}

std::vector<Recipe> some_recipes(const Transform& transform, const Card& card, std::size_t count) {
  std::vector<Recipe> recipes = best_recipes(transform, card, count);
  if (recipes.empty())
    throw Failure(ONETRIP_UNSUPPORTED, "the transform is too large: no route has fewer than 2^31 tiles a launch");
  return recipes;
}

// A recipe that was chosen for another batch may not fit this one.
CompiledRoute route_along(const Transform& transform, const Recipe& recipe, const Card& card) {
  auto route = route_of(transform, recipe, card, Finish::padded);
  if (!route) route = route_of(transform, some_recipes(transform, card, 1).front(), card, Finish::padded);
  if (!route) throw Failure(ONETRIP_INTERNAL_ERROR, "the chosen recipe does not fit the card");
  return compiled(std::move(*route), card);
}

Recipe fastest_recipe(const Transform& transform, const Card& card, Taps taps) {
  std::vector<Recipe> recipes = some_recipes(transform, card, routes_measured);
  std::vector<CompiledRoute> routes(recipes.size());
  on_all_cores(recipes.size(), [&](std::size_t i) { routes[i] = route_along(transform, recipes[i], card); });
  std::vector<std::unique_ptr<Runner>> runners;
  runners.reserve(routes.size());
  for (const CompiledRoute& route : routes) runners.push_back(runner_along(transform, route, card, taps));
  const std::vector<double> times = Trial(transform).microseconds(runners);
  return recipes[std::ranges::min_element(times) - times.begin()];
}

}  // namespace

std::string family_key(const Transform& transform, const Card& card) {
  return key_of("likeliest", representative(transform, card), card);
}

CompiledRoute likeliest_route(const Transform& transform, const Card& card) {
  const auto search = [&] { return some_recipes(representative(transform, card), card, 1).front(); };
  return route_along(transform, remembered(family_key(transform, card), search), card);
}

std::unique_ptr<Runner> runner_along(const Transform& transform, const CompiledRoute& route, const Card& card,
                                     Taps taps) {
  auto runner = run_route(transform, route, card, taps);
  if (runner->fits_context()) return runner;
  Card smaller = card;
  smaller.has_clusters = 0;
  return run_route(transform, likeliest_route(transform, smaller), smaller, taps);
}

std::unique_ptr<Runner> fastest_runner(const Transform& transform, const Card& card, Taps taps, bool measures) {
  if (!measures) return runner_along(transform, likeliest_route(transform, card), card, taps);
  const Recipe recipe =
      remembered(key_of("fastest", transform, card), [&] { return fastest_recipe(transform, card, taps); });
  return runner_along(transform, route_along(transform, recipe, card), card, taps);
}

std::unique_ptr<Runner> ready_runner(const Transform& transform, const Card& card, Taps taps) {
  const auto recipe = stored_recipe(family_key(transform, card));
  auto route = recipe ? route_of(transform, *recipe, card, Finish::padded) : std::nullopt;
  const auto found = route ? cached(std::move(*route), card) : std::nullopt;
  auto runner = found ? run_route(transform, *found, card, taps) : nullptr;
  return runner && runner->fits_context() ? std::move(runner) : nullptr;
}

}  // namespace onetrip
