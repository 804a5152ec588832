// The ways to cut a transform into passes. An outline is a recipe whose other choices are still the defaults.
#pragma once

#include "onetrip/planner/recipe.hpp"

namespace onetrip {

// A larger one takes a window. An expression can run between a transform and its way back only without.
inline Word largest_direct_prime(const Transform& transform) { return transform.precision == Precision::f64 ? 31 : 61; }

std::vector<Recipe> outlines_for(const Transform& transform, const Card& card);

}  // namespace onetrip
