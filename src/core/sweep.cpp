#include "core/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/parse.hpp"

namespace cufft_bench {
namespace {

std::vector<std::int64_t> batches_for(const Sweep& sweep, std::int64_t length, Precision precision) {
  if (!sweep.batches.empty()) return sweep.batches;
  const std::int64_t fitting = sweep.bytes.value_or(sweep.default_bytes) / bytes_per_point(precision) / length;
  const std::int64_t largest = std::max<std::int64_t>(fitting, 1);
  std::vector<std::int64_t> batches;
  if (!sweep.bytes) {
    for (const std::int64_t batch : {1, 16, 256, 4096}) {
      if (batch < largest) batches.push_back(batch);
    }
  }
  batches.push_back(largest);
  return batches;
}

void add_cases(const Sweep& sweep, Problem problem, std::vector<Case>& cases) {
  if (problem.batch > max_input_bytes / bytes_per_point(problem.precision) / problem.length) {
    throw UsageError(fmt::format("size {} at batch {} is past the limit of {} for one case; lower the size or batch",
                                 problem.length, problem.batch, format_bytes(max_input_bytes)));
  }
  for (const Direction direction : sweep.directions) {
    for (const Placement placement : sweep.placements) {
      problem.direction = direction;
      problem.placement = placement;
      for (const auto& backend : sweep.backends) cases.push_back({problem, backend});
    }
  }
  if (cases.size() > max_cases) {
    throw UsageError(fmt::format("the sweep has more than {} cases; shorten --sizes or --batches", max_cases));
  }
}

}  // namespace

std::vector<std::int64_t> default_sizes() { return parse_counts("2..2^24"); }

std::vector<Case> expand(const Sweep& sweep) {
  std::vector<Case> cases;
  for (const Precision precision : sweep.precisions) {
    for (const std::int64_t length : sweep.sizes) {
      for (const std::int64_t batch : batches_for(sweep, length, precision)) {
        add_cases(sweep, {.length = length, .batch = batch, .precision = precision}, cases);
      }
    }
  }
  return cases;
}

}  // namespace cufft_bench
