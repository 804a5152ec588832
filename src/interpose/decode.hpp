// From a plan of cuFFT to the benchmark's Problem.
#pragma once

#include <optional>
#include <string>

#include "core/problem.hpp"
#include "interpose/calls.hpp"

namespace cufft_bench::interpose {

// Without a problem, `name` says what is known and `obstacle` why the benchmark cannot state it.
struct Decoded {
  std::optional<Problem> problem;
  std::string name;
  std::string obstacle;
};

// A plan of cuFFT leaves direction and placement to each execution. A real transform has its own direction.
Decoded decode(const PlanCall& call, Direction direction, Placement placement);

// Whether an execution's type, direction and alignment are those that cuFFT documents for the problem.
bool is_regular(const ExecCall& call, const Problem& problem);

}  // namespace cufft_bench::interpose
