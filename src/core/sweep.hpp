// The axes of a run, and the cases that they span.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/problem.hpp"

namespace cufft_bench {

inline constexpr std::size_t max_cases = 100'000;
// One case's input. Far above any device, and low enough that no byte count derived from it overflows.
inline constexpr std::int64_t max_input_bytes = std::int64_t{1} << 56;

struct Case {
  Problem problem;
  std::string backend;

  [[nodiscard]] std::string name() const { return case_name(problem, backend); }
};

// Every power of two from 2 to 2^24.
std::vector<std::int64_t> default_sizes();

struct Sweep {
  std::vector<std::int64_t> sizes = default_sizes();
  // With neither `batches` nor `bytes`: 1, 16, 256 and 4096 below `default_bytes`, and the batch that fills it.
  std::vector<std::int64_t> batches;
  std::optional<std::int64_t> bytes;
  std::int64_t default_bytes = std::int64_t{1} << 30;
  std::vector<Precision> precisions{Precision::f32};
  std::vector<Direction> directions{Direction::forward};
  std::vector<Placement> placements{Placement::out_of_place};
  std::vector<std::string> backends;
};

// The back ends of one problem are neighbours. Throws UsageError past the limits above.
std::vector<Case> expand(const Sweep& sweep);

}  // namespace cufft_bench
