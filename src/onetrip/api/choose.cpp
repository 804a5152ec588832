#include "onetrip/api/choose.hpp"

#include <cstring>
#include <map>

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
  const auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = transform;
  const auto joined = [](const auto&... fields) { return (bytes_of(fields) + ...); };
  return text_of(what, planner_digest(), joined(card, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p));
}

// The search takes longer than a cached plan may, so its result is cached too.
std::optional<Recipe> stored_recipe(const std::string& key) {
  const auto stored = Cache::from_environment().find(key);
  if (!stored || stored->size() != sizeof(Recipe)) return std::nullopt;
  Recipe recipe;
  std::memcpy(&recipe, stored->data(), sizeof recipe);
  return recipe;
}

void store_recipe(const std::string& key, const Recipe& recipe) {
  Cache::from_environment().store(key, bytes_of(recipe));
}

std::vector<Recipe> required(std::vector<Recipe> recipes) {
  if (recipes.empty())
    throw Failure(ONETRIP_UNSUPPORTED, "the transform is too large: no route has fewer than 2^31 tiles a launch");
  return recipes;
}

// A recipe that was chosen for another batch may not fit this one.
template <class Choose>
CompiledChain chain_along(const Job& job, const Card& card, const Choose& recipe_for) {
  auto chain = engine_chain(job, [&](const Transform& transform) {
    auto route = route_of(transform, recipe_for(transform), card, Finish::padded);
    return route ? route
                 : route_of(transform, required(best_recipes(transform, card, 1)).front(), card, Finish::padded);
  });
  if (!chain) throw Failure(ONETRIP_INTERNAL_ERROR, "the chosen recipe does not fit the card");
  return compiled(std::move(*chain), card);
}

// Nothing unless the cache has a recipe that fits for each transform.
template <class Key>
std::optional<Chain> stored_chain(const Job& job, const Card& card, const Key& key_for) {
  return engine_chain(job, [&](const Transform& transform) {
    const auto recipe = stored_recipe(key_for(transform));
    return recipe ? route_of(transform, *recipe, card, Finish::padded) : std::nullopt;
  });
}

std::unique_ptr<Runner> measured_runner(const Job& job, const Card& card) {
  const auto key_for = [&](const Transform& transform) { return key_of("fastest", transform, card); };
  if (auto chain = stored_chain(job, card, key_for)) return runner_along(job, compiled(std::move(*chain), card), card);
  // Candidate i has each transform's recipe i.
  std::map<std::string, std::vector<Recipe>> recipes;
  std::mutex mutex;
  const auto recipe_of = [&](const std::vector<Recipe>& own, std::size_t i) {
    return own[std::min(i, own.size() - 1)];
  };
  std::vector<CompiledChain> chains(routes_measured);
  on_all_cores(chains.size(), [&](std::size_t i) {
    chains[i] = chain_along(job, card, [&](const Transform& transform) {
      const std::scoped_lock lock(mutex);
      std::vector<Recipe>& own = recipes[key_for(transform)];
      if (own.empty()) own = required(best_recipes(transform, card, routes_measured));
      return recipe_of(own, i);
    });
  });
  std::vector<std::unique_ptr<Runner>> runners;
  runners.reserve(chains.size());
  for (CompiledChain& chain : chains) runners.push_back(runner_along(job, std::move(chain), card));
  const std::vector<double> times = Trial(job).microseconds(runners);
  const std::size_t fastest = std::ranges::min_element(times) - times.begin();
  for (const auto& [key, own] : recipes) store_recipe(key, recipe_of(own, fastest));
  return std::move(runners[fastest]);
}

}  // namespace

std::string family_key(const Transform& transform, const Card& card) {
  return key_of("likeliest", representative(transform, card), card);
}

CompiledChain likeliest_chain(const Job& job, const Card& card) {
  return chain_along(job, card, [&](const Transform& transform) {
    const std::string key = family_key(transform, card);
    if (const auto stored = stored_recipe(key)) return *stored;
    const Recipe recipe = required(best_for_bucket(transform, card, 1)).front();
    store_recipe(key, recipe);
    return recipe;
  });
}

std::unique_ptr<Runner> runner_along(const Job& job, CompiledChain chain, const Card& card) {
  auto runner = std::make_unique<Runner>(std::move(chain), card, job.taps);
  if (runner->fits_context()) return runner;
  Card smaller = card;
  smaller.has_clusters = 0;
  return std::make_unique<Runner>(likeliest_chain(job, smaller), smaller, job.taps);
}

std::unique_ptr<Runner> fastest_runner(const Job& job, const Card& card, bool measures) {
  return measures ? measured_runner(job, card) : runner_along(job, likeliest_chain(job, card), card);
}

std::unique_ptr<Runner> ready_runner(const Job& job, const Card& card) {
  auto chain = stored_chain(job, card, [&](const Transform& transform) { return family_key(transform, card); });
  auto found = chain ? cached(std::move(*chain), card) : std::nullopt;
  auto runner = found ? std::make_unique<Runner>(std::move(*found), card, job.taps) : nullptr;
  return runner && runner->fits_context() ? std::move(runner) : nullptr;
}

}  // namespace onetrip
