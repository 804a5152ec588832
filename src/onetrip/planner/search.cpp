#include "onetrip/planner/search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <span>

#include "fftmath/bits.hpp"
#include "onetrip/planner/family.hpp"
#include "onetrip/planner/outlines.hpp"
#include "onetrip/planner/route.hpp"

namespace onetrip {
namespace {

constexpr double impossible = std::numeric_limits<double>::infinity();
constexpr std::size_t outlines_refined = 64;
constexpr int usual_tile_bytes = 32768;

struct Rated {
  Recipe recipe;
  double cost = impossible;
  double handicap = 1;
};

Rated rate(const Transform& transform, const Recipe& recipe, const Card& card, Finish finish = Finish::draft) {
  const auto route = route_of(transform, recipe, card, finish);
  if (!route) return {recipe};
  return {recipe, route->microseconds * (route->workspace_bytes > transform.workspace_allowance() ? 3 : 1)};
}

// The geometric mean over several batches.
Rated rate(std::span<const Transform> members, const Recipe& recipe, const Card& card, Finish finish) {
  double product = 1;
  for (const Transform& member : members) product *= rate(member, recipe, card, finish).cost;
  return {recipe, std::pow(product, 1 / static_cast<double>(members.size()))};
}

// Tiles small enough to give every SM a few, and runs short enough to fit.
Rated start_from(const Transform& transform, Recipe recipe, const Card& card) {
  const int usual = usual_tile_bytes / transform.point_bytes();
  const auto points = static_cast<int>(std::clamp<Word>(transform.bins() / (2 * card.sm_count), 256, usual));
  for (int i = 0; i < recipe.pass_count; ++i) {
    PassRecipe& pass = recipe.passes[i];
    Word volume = 1;
    for (const Word length : pass.lengths) volume *= std::max<Word>(length, 1);
    if (i == 0 && recipe.real_radix > 0) volume /= 2;
    volume /= pass.cluster;
    pass.tile_points = points;
    pass.largest_radix = transform.precision == Precision::f64 || points < usual ? 16 : 25;
    pass.points_per_thread = transform.precision == Precision::f64 || points < usual ? 8 : 16;
    // Two exchanges want few warps to meet.
    if (pass.cluster > 1 && transform.expressed(part::between)) pass.points_per_thread *= 2;
    const Word column_bytes = 128 * volume;
    pass.run_bytes =
        column_bytes <= std::min<Word>(card.shared_bytes_per_sm / 3, 3 * Word{points} * transform.point_bytes()) ? 128
        : column_bytes <= card.shared_bytes_per_sm * 3 / 2                                                       ? 64
                                                                                                                 : 32;
  }
  Rated rated = rate(transform, recipe, card);
  for (const int run : {32, 4}) {
    if (rated.cost < impossible) break;
    for (PassRecipe& pass : recipe.passes) pass.run_bytes = run;
    rated = rate(transform, recipe, card);
  }
  return rated;
}

enum class Order : std::uint8_t { clusters_first, threads_first };

// Takes every neighbour's change that still helps, until none does.
Rated refine(std::span<const Transform> members, Rated best, const Card& card, int sweeps,
             Order order = Order::clusters_first) {
  const Transform& transform = members.front();
  for (bool improved = true; improved && sweeps-- > 0;) {
    improved = false;
    std::vector<Recipe> neighbours = neighbours_of(transform, best.recipe);
    for (std::size_t i = 0; i < neighbours.size(); ++i) {
      const Recipe& neighbour = neighbours[order == Order::clusters_first ? i : neighbours.size() - 1 - i];
      const Rated other = rate(members, neighbour, card, Finish::draft);
      if (other.cost >= best.cost * 0.999) continue;
      best = other;
      improved = true;
      neighbours = neighbours_of(transform, best.recipe);
    }
  }
  return best;
}

// A first estimate is rough, so the tenth outline with the same joins and clusters is less likely to win than the first
// with others.
void handicap_repeats(std::vector<Rated>& rated) {
  std::ranges::stable_sort(rated, {}, &Rated::cost);
  std::map<Word, int> seen;
  for (Rated& one : rated) {
    Word form = 1;
    for (const PassRecipe& pass : std::span(one.recipe.passes).first(one.recipe.pass_count))
      form = 3 * form + (pass.joins_next ? 1 : pass.cluster > 1 ? 2 : 0);
    one.handicap = 1 + 0.03 * seen[form]++;
  }
  std::ranges::stable_sort(rated, {}, [](const Rated& one) { return one.cost * one.handicap; });
}

std::vector<Recipe> best_for_all(std::span<const Transform> members, const Card& card, std::size_t count) {
  const Transform& transform = members.front();
  // Data that stays in L2 anyway gains nothing from passes that meet there.
  const bool joins = transform.bins() * transform.point_bytes() > card.l2_bytes / 4;
  std::vector<Rated> rated;
  for (const Recipe& outline : outlines_for(transform, card)) {
    for (const Recipe& recipe : joins ? joinings_of(outline) : std::vector{outline}) {
      if (Rated start = start_from(transform, recipe, card); start.cost < impossible) rated.push_back(start);
    }
  }
  const auto keep_best = [&](std::size_t kept) {
    std::ranges::stable_sort(rated, {}, &Rated::cost);
    rated.resize(std::min(rated.size(), kept));
  };
  handicap_repeats(rated);
  rated.resize(std::min(rated.size(), std::max(outlines_refined, 2 * count)));
  // The first change that helps can bar the way to a better one, so the likeliest are refined in both orders.
  for (std::size_t i = 0, outlines = rated.size(); i < outlines; ++i) {
    const Rated start = rated[i];
    rated[i] = refine(members.first(1), start, card, 1);
    if (i < outlines_refined / 4)
      rated[i] =
          std::ranges::min(rated[i], refine(members.first(1), start, card, 1, Order::threads_first), {}, &Rated::cost);
  }
  keep_best(std::max<std::size_t>(16, count));
  for (Rated& one : rated) {
    if (members.size() > 1) one = rate(members, one.recipe, card, Finish::draft);
    one = refine(members, one, card, 3);
    one = rate(members, one.recipe, card, Finish::padded);
  }
  keep_best(count);
  // A draft does not see the conflicts between banks, which a neighbour may be free of.
  if (!rated.empty()) {
    Rated& best = rated.front();
    for (const Recipe& neighbour : neighbours_of(transform, best.recipe)) {
      if (rate(members, neighbour, card, Finish::draft).cost >= best.cost * 0.99) continue;
      if (const Rated other = rate(members, neighbour, card, Finish::padded); other.cost < best.cost * 0.99)
        best = other;
    }
  }

  std::vector<Recipe> recipes;
  recipes.reserve(rated.size());
  for (const Rated& one : rated) recipes.push_back(one.recipe);
  return recipes;
}

}  // namespace

std::vector<Recipe> neighbours_of(const Transform& transform, const Recipe& recipe) {
  std::vector<Recipe> all;
  const bool doubles = transform.precision == Precision::f64;
  for (int i = 0; i < recipe.pass_count; ++i) {
    const PassRecipe& own = recipe.passes[i];
    const auto vary = [&]<class Value>(Value PassRecipe::* choice, std::initializer_list<Value> values) {
      for (const Value value : values) all.emplace_back(recipe).passes[i].*choice = value;
    };
    if (own.suits_cluster()) vary(&PassRecipe::cluster, {1, 2, 4, 6, 8, 11, max_cluster_blocks});
    // Staging needs the pass to hold whole axes of what it copies.
    if (transform.expressed(part::between) && recipe.pass_count == 1) {
      vary(&PassRecipe::stages_source, {!own.stages_source});
      vary(&PassRecipe::stages_sink, {!own.stages_sink});
    } else if (own.role == Role::transforms) {
      if (own.cluster > 1 && transform.rank() == 1) vary(&PassRecipe::sends_late, {!own.sends_late});
      vary(&PassRecipe::stages_source, {!own.stages_source});
      const bool real_part = recipe.real_radix > 0 && i <= recipe.folding_pass;
      if (!real_part || recipe.folding_pass == 0) vary(&PassRecipe::stages_sink, {!own.stages_sink});
    }
    vary(&PassRecipe::largest_radix, {6, 10, 16, doubles ? 12 : 25, doubles ? 20 : 32, doubles ? 25 : 40});
    vary(&PassRecipe::run_bytes, {32, 64, 128, 256});
    vary(&PassRecipe::tile_points,
         {std::max(own.tile_points / 2, 32), own.tile_points * 3 / 4, own.tile_points * 3 / 2, own.tile_points * 2});
    if (i > 0 && recipe.passes[i - 1].joins_next) continue;
    vary(&PassRecipe::points_per_thread, {4, 8, 16, 24, 32, 48});
    vary(&PassRecipe::spares_l1, {!own.spares_l1});
    if (own.tile_points * transform.point_bytes() < usual_tile_bytes) continue;
    // As many threads, on half of a large tile.
    PassRecipe& halved = all.emplace_back(recipe).passes[i];
    halved.tile_points /= 2, halved.points_per_thread = ceil_div(own.points_per_thread, 2);
  }
  if (recipe.pass_count > 1) {
    all.emplace_back(recipe).rests_in_output ^= true;
    // Joined passes share their blocks' size, so they change best together.
    for (const int quarters : {2, 3, 6, 8}) {
      for (PassRecipe& pass : all.emplace_back(recipe).passes)
        pass.tile_points = std::max(pass.tile_points * quarters / 4, 32);
    }
  }
  for (const int radix : {10, 16, doubles ? 20 : 32}) {
    for (PassRecipe& pass : all.emplace_back(recipe).passes) pass.largest_radix = radix, pass.points_per_thread = radix;
    if (recipe.pass_count == 1) continue;
    for (const int run : {64, 128}) {
      for (PassRecipe& pass : all.emplace_back(all.back()).passes) pass.run_bytes = run;
    }
    for (PassRecipe& pass : all.emplace_back(all.back()).passes) pass.tile_points *= 4;
  }
  return all;
}

std::vector<Recipe> joinings_of(const Recipe& outline) {
  std::vector<Recipe> all{outline};
  for (int i = 0; i + 1 < outline.pass_count; ++i) {
    for (std::size_t earlier = 0, count = all.size(); earlier < count && all.size() < 24; ++earlier) {
      Recipe joined = all[earlier];
      if (joined.passes[i].cluster > 1 || joined.passes[i + 1].cluster > 1) continue;
      joined.passes[i].joins_next = true;
      if (i < 2 || !joined.passes[i - 1].joins_next || !joined.passes[i - 2].joins_next) all.push_back(joined);
    }
  }
  return all;
}

std::vector<Recipe> best_recipes(const Transform& transform, const Card& card, std::size_t count) {
  return best_for_all({&transform, 1}, card, count);
}

std::vector<Recipe> best_for_bucket(const Transform& transform, const Card& card, std::size_t count) {
  std::vector members{representative(transform, card)};
  // For one batch alone, the search would count on its last wave of blocks being full.
  for (const Word percent : {50, 190}) {
    if (!members.front().numbers_signals) break;
    Word& signals = members.emplace_back(members.front()).batches.front().length;
    signals = std::max<Word>(signals * percent / 100, 2);
  }
  return best_for_all(members, card, count);
}

}  // namespace onetrip
