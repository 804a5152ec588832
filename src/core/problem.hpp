// A batch of transforms or of a workload, its name, and what it costs.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/layout.hpp"
#include "core/shape.hpp"

namespace cufft_bench {

enum class Kind : std::uint8_t { c2c, r2c, c2r, convolve, filter, poisson, shift };
enum class Direction : std::uint8_t { forward, inverse };
enum class Placement : std::uint8_t { out_of_place, in_place };

constexpr std::array<std::string_view, 7> words_for(Kind /*tag*/) {
  return {"C2C", "R2C", "C2R", "Convolve", "Filter2D", "Poisson2D", "Shift2D"};
}
constexpr std::array<std::string_view, 2> words_for(Direction /*tag*/) { return {"fwd", "inv"}; }
constexpr std::array<std::string_view, 2> words_for(Placement /*tag*/) { return {"out", "in"}; }

constexpr bool is_transform(Kind kind) { return kind <= Kind::c2r; }

// "C2C", "R2C_3D" or "Filter2D".
std::string family_name(Kind kind, int rank);

// No transform is normalised. A real one has the shape of its real side; the other keeps width / 2 + 1 bins a row.
struct Problem {
  Shape shape;
  std::int64_t batch = 1;
  Precision precision = Precision::f32;
  Direction direction = Direction::forward;
  Placement placement = Placement::out_of_place;
  Kind kind = Kind::c2c;
  Layout layout{};

  bool operator==(const Problem&) const = default;

  [[nodiscard]] constexpr bool in_place() const { return placement == Placement::in_place; }
  [[nodiscard]] constexpr bool inverse() const { return direction == Direction::inverse; }
  [[nodiscard]] constexpr bool half_spectrum() const { return kind == Kind::r2c || kind == Kind::c2r; }
  // The points of one signal, and of all.
  [[nodiscard]] constexpr std::int64_t length() const { return shape.points(); }
  [[nodiscard]] constexpr std::int64_t points() const { return length() * batch; }
  [[nodiscard]] std::string family() const { return family_name(kind, shape.rank); }

  [[nodiscard]] Array input() const;
  [[nodiscard]] Array output() const;
  [[nodiscard]] bool may_overwrite_input() const;

  [[nodiscard]] std::size_t input_bytes() const { return input().bytes(); }
  // Input plus output: the least that any implementation moves.
  [[nodiscard]] double moved_bytes() const { return static_cast<double>(input_bytes() + output().bytes()); }
  // The conventional 5 N log2 N for each transform, half for real data, whatever a back end really executes.
  [[nodiscard]] double flops() const;
};

// For example "C2C/2048/batch:64/f32/fwd/out/cufft".
std::string case_name(const Problem& problem, std::string_view backend);

}  // namespace cufft_bench
