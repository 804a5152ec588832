// Chooses among recipes by their estimated time.
#pragma once

#include "onetrip/planner/recipe.hpp"

namespace onetrip {

// At most `count` recipes that fit the card and differ in their routes, the likely fastest first.
std::vector<Recipe> best_recipes(const Transform& transform, const Card& card, std::size_t count);

// The same for all the batches in its bucket, as in family.hpp.
std::vector<Recipe> best_for_bucket(const Transform& transform, const Card& card, std::size_t count);

// Those that differ from `recipe` in one choice of tiles, radices, threads or buffers.
std::vector<Recipe> neighbours_of(const Transform& transform, const Recipe& recipe);

// Every way to join the passes of an outline into launches.
std::vector<Recipe> joinings_of(const Recipe& outline);

}  // namespace onetrip
