// From a transform to the engine's kernels for it.
#pragma once

#include "onetrip/run/runner.hpp"

namespace onetrip {

// Equal for the transforms that share a recipe.
std::string family_key(const Transform& transform, const Card& card);

// It needs no GPU, and searches and compiles where the cache lacks something.
CompiledRoute likeliest_route(const Transform& transform, const Card& card);

// With `measures`, it times the likeliest few, unless the cache has their winner.
std::unique_ptr<Runner> fastest_runner(const Transform& transform, const Card& card, Taps taps, bool measures);

// The same if that takes neither a search nor a compilation, and otherwise null.
std::unique_ptr<Runner> ready_runner(const Transform& transform, const Card& card, Taps taps);

// Without clusters, if the card cannot hold the route's.
std::unique_ptr<Runner> runner_along(const Transform& transform, const CompiledRoute& route, const Card& card,
                                     Taps taps);

}  // namespace onetrip
