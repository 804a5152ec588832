// The tiles, threads and schedule of one launch, and the Program that its kernel is compiled from.
#pragma once

#include <memory>

#include "onetrip/planner/layouts.hpp"

namespace onetrip {

// A ring and its counters take the workspace from `used` on. Nothing if the launch does not fit the card.
std::optional<Launch> launch_of(const PlacedLaunch& placed, const Recipe& recipe, const Card& card, Finish finish,
                                Word& used);

// Lets each block sum several tiles, where the launches allow that. Returns the partial sums of each result.
Word plan_rounds(std::vector<Launch>& launches, const Transform& transform, const Card& card);

std::unique_ptr<Program> program_of(const Launch& launch);

}  // namespace onetrip
