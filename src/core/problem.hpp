// A batch of transforms, its name, and what it costs.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/words.hpp"

namespace cufft_bench {

enum class Precision : std::uint8_t { f32, f64 };
enum class Direction : std::uint8_t { forward, inverse };
enum class Placement : std::uint8_t { out_of_place, in_place };

constexpr std::array<std::string_view, 2> words_for(Precision /*tag*/) { return {"f32", "f64"}; }
constexpr std::array<std::string_view, 2> words_for(Direction /*tag*/) { return {"fwd", "inv"}; }
constexpr std::array<std::string_view, 2> words_for(Placement /*tag*/) { return {"out", "in"}; }

constexpr std::int64_t bytes_per_point(Precision precision) { return precision == Precision::f32 ? 8 : 16; }

// Calls `visit` with a float or a double, so that it can name the type.
template <class Visitor>
decltype(auto) with_real_type(Precision precision, Visitor&& visit) {
  if (precision == Precision::f32) return visit(float{});
  return visit(double{});
}

// `batch` contiguous complex signals of `length` points. Neither direction is normalised.
struct Problem {
  std::int64_t length = 1;
  std::int64_t batch = 1;
  Precision precision = Precision::f32;
  Direction direction = Direction::forward;
  Placement placement = Placement::out_of_place;

  bool operator==(const Problem&) const = default;

  [[nodiscard]] bool in_place() const { return placement == Placement::in_place; }
  [[nodiscard]] bool inverse() const { return direction == Direction::inverse; }
  [[nodiscard]] std::int64_t points() const { return length * batch; }
  [[nodiscard]] std::size_t input_bytes() const {
    return static_cast<std::size_t>(points() * bytes_per_point(precision));
  }
  // Input plus output: the least that any implementation moves.
  [[nodiscard]] double moved_bytes() const { return 2.0 * static_cast<double>(input_bytes()); }
  // The conventional 5 N log2 N for each transform, whatever a back end really executes.
  [[nodiscard]] double flops() const;
};

// For example "C2C/2048/batch:64/f32/fwd/out/cufft".
std::string case_name(const Problem& problem, std::string_view backend);

}  // namespace cufft_bench
