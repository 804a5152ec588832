// Runs a Route on the current card.
#pragma once

#include <memory>

#include "core/backend.hpp"
#include "core/memory.hpp"
#include "planner/routes.hpp"

namespace cufft_bench {

// `plain` leaves out what only newer cards have: clusters, and more than 64 KiB of shared memory.
enum class Features : std::uint8_t { all, plain };

CardLimits current_card_limits(Features features);

// What a fused convolution needs beside its problem.
struct FilterOperand {
  Memory spectrum = no_memory();
  std::size_t bytes = 0;
  int overlap = 0;  // of neighbouring signals, for overlap-save
};

// Throws Unsupported if this card or this build cannot run the route's kernels.
std::unique_ptr<Plan> plan_route(const Problem& problem, const Route& route, FilterOperand filter = {});

// The first of routes_for() that can run.
std::unique_ptr<Plan> plan_best_route(const Problem& problem, Features features, FilterOperand filter = {});

}  // namespace cufft_bench
