// From a transform to what runs it: the kernels that are built ahead where they have it, and otherwise a recipe.
#pragma once

#include "onetrip/run/runner.hpp"

namespace onetrip {

// With `measures`, it times the likeliest few, unless the cache has their winner.
std::unique_ptr<Runner> choose_runner(const Transform& transform, const Card& card, Taps taps, bool measures);

// Fills the cache with all that choose_runner() will look for. It needs no GPU.
void precompile(const Transform& transform, const Card& card);

}  // namespace onetrip
