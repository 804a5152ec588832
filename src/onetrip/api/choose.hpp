// From a job to the engine's kernels for it.
#pragma once

#include "onetrip/run/runner.hpp"

namespace onetrip {

// Equal for the transforms that share a recipe.
std::string family_key(const Transform& transform, const Card& card);

// It needs no GPU, and searches and compiles where the cache lacks something.
CompiledChain likeliest_chain(const Job& job, const Card& card);

// With `measures`, it times the likeliest few, unless the cache has their winner.
std::unique_ptr<Runner> fastest_runner(const Job& job, const Card& card, bool measures);

// The same if that takes neither a search nor a compilation, and otherwise null.
std::unique_ptr<Runner> ready_runner(const Job& job, const Card& card);

// Without clusters, if the card cannot hold the chain's.
std::unique_ptr<Runner> runner_along(const Job& job, CompiledChain chain, const Card& card);

}  // namespace onetrip
