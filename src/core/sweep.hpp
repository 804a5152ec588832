// The axes of a run, and the cases that they span.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/problem.hpp"

namespace cufft_bench {

inline constexpr std::size_t max_cases = 100'000;

struct Case {
  Problem problem;
  std::string backend;

  [[nodiscard]] std::string name() const { return case_name(problem, backend); }
};

// "C2C, R2C_2D, Convolve". Throws UsageError.
std::vector<FamilyChoice> parse_families(std::string_view text);

struct BackendChoice {
  std::string name;
  // One that the user named has none here: it gets every case, and says why it skips some.
  std::vector<std::string> only_families{};
};

// An axis that is left empty has its default: C2C, f32, fwd, out, contiguous, over every axis.
struct Sweep {
  // Whole cases, which take the place of the defaults: an axis that is not empty replaces theirs.
  std::vector<Problem> listed;
  std::vector<FamilyChoice> families;
  std::vector<Shape> sizes;  // with none and nothing listed, each family has its default ones
  std::function<std::vector<Shape>(Kind, int rank)> default_sizes;
  std::vector<int> axes;  // those of each size that are transformed
  // With neither `batches` nor `bytes`: 1, 16, 256 and 4096 below `default_bytes`, and the batch that fills it.
  std::vector<std::int64_t> batches;
  std::optional<std::int64_t> bytes;
  std::int64_t default_bytes = std::int64_t{1} << 30;
  std::vector<Precision> precisions;
  std::vector<Direction> directions;
  std::vector<Placement> placements;
  std::vector<Layout> layouts;
  std::vector<BackendChoice> backends;
};

// Each problem comes once, with its back ends as neighbours. Throws UsageError past `max_cases`, for a family that
// none of the sizes suits, and for a problem that is not valid.
std::vector<Case> expand(const Sweep& sweep);

}  // namespace cufft_bench
