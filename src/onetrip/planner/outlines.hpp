// The ways to cut a transform into passes. An outline is a recipe whose other choices are still the defaults.
#pragma once

#include "onetrip/planner/recipe.hpp"

namespace onetrip {

std::vector<Recipe> outlines_for(const Transform& transform, const Card& card);

}  // namespace onetrip
