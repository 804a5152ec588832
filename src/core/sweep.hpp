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
// Of one case's data. Far above any device, and low enough that no byte count derived from it overflows.
inline constexpr std::int64_t max_input_bytes = std::int64_t{1} << 56;

struct Case {
  Problem problem;
  std::string backend;

  [[nodiscard]] std::string name() const { return case_name(problem, backend); }
};

struct FamilyChoice {
  Kind kind = Kind::c2c;
  int rank = 0;  // 0 leaves it to each size

  bool operator==(const FamilyChoice&) const = default;
};

// "C2C, R2C_2D, Convolve". Throws UsageError.
std::vector<FamilyChoice> parse_families(std::string_view text);

struct BackendChoice {
  std::string name;
  // One that the user named has none here: it gets every case, and says why it skips some.
  std::vector<std::string> only_families{};
};

struct Sweep {
  std::vector<FamilyChoice> families{{}};
  std::vector<Shape> sizes;  // with none, each family has its default ones
  // With neither `batches` nor `bytes`: 1, 16, 256 and 4096 below `default_bytes`, and the batch that fills it.
  std::vector<std::int64_t> batches;
  std::optional<std::int64_t> bytes;
  std::int64_t default_bytes = std::int64_t{1} << 30;
  std::vector<Precision> precisions{Precision::f32};
  std::vector<Direction> directions{Direction::forward};
  std::vector<Placement> placements{Placement::out_of_place};
  std::vector<Layout> layouts{{}};
  std::vector<BackendChoice> backends;
};

// The back ends of one problem are neighbours. Throws UsageError past the limits above, for a family that none of
// the sizes suits, and for a layout whose signals overlap.
std::vector<Case> expand(const Sweep& sweep);

}  // namespace cufft_bench
