// The energy that the whole board draws for one execution, while executions run back to back.
#pragma once

#include <functional>
#include <optional>

#include "timing/sampler.hpp"

namespace cufft_bench {

// Joules since some moment in the past, or nothing. It moves in steps, on an H100 about ten a second.
using EnergyCounter = std::function<std::optional<double>()>;

// Calls `work` again and again, and returns the joules for each call. Nothing if the counter does not move.
std::optional<double> joules_per_call(const EnergyCounter& counter, const std::function<void()>& work);

// `seconds` is roughly the time of one execution.
std::optional<double> joules_per_execution(Device& device, Buffers& buffers, const Operation& operation,
                                           double seconds);

}  // namespace cufft_bench
