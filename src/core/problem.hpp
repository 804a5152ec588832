// A batch of transforms or of a workload, its name, and what it costs.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/kind.hpp"
#include "core/layout.hpp"
#include "core/shape.hpp"

namespace cufft_bench {

enum class Direction : std::uint8_t { forward, inverse };
enum class Placement : std::uint8_t { out_of_place, in_place };

constexpr std::array<std::string_view, 2> words_for(Direction /*tag*/) { return {"fwd", "inv"}; }
constexpr std::array<std::string_view, 2> words_for(Placement /*tag*/) { return {"out", "in"}; }

// Of every kind but C2C, which has both.
constexpr Direction own_direction(Kind kind) { return kind == Kind::c2r ? Direction::inverse : Direction::forward; }

// "C2C", "R2C_3D" or "Filter2D".
std::string family_name(Kind kind, int rank);

struct FamilyChoice {
  Kind kind = Kind::c2c;
  int rank = 0;  // 0 leaves it to each size

  bool operator==(const FamilyChoice&) const = default;
};

// One for each name that family_name() gives. A transform's 1-D name has the rank 0.
std::vector<FamilyChoice> all_families();

// No transform is normalised. A real one has the shape of its real side; the other keeps n / 2 + 1 bins along
// the last transformed axis.
struct Problem {
  Shape shape;
  std::int64_t batch = 1;
  Precision precision = Precision::f32;
  Direction direction = Direction::forward;
  Placement placement = Placement::out_of_place;
  Kind kind = Kind::c2c;
  Layout layout{};
  // The axes of the shape that are batches too, in the places of Shape::axes.
  std::array<bool, 3> untransformed{};

  bool operator==(const Problem&) const = default;

  [[nodiscard]] constexpr bool in_place() const { return placement == Placement::in_place; }
  [[nodiscard]] constexpr bool inverse() const { return direction == Direction::inverse; }
  [[nodiscard]] constexpr bool half_spectrum() const { return kind == Kind::r2c || kind == Kind::c2r; }

  [[nodiscard]] bool transforms_every_axis() const { return untransformed == std::array<bool, 3>{}; }
  // The transformed axes as --axes counts them. Setting one that the shape lacks throws UsageError.
  [[nodiscard]] std::vector<int> axis_numbers() const;
  void transform_only(const std::vector<int>& numbers);

  // A signal is what one transform covers. These are `shape` and `batch` where every axis is transformed.
  [[nodiscard]] constexpr Shape signal_shape() const {
    Shape signal;
    signal.rank = 0;
    for (int axis = 2; axis >= 3 - shape.rank; --axis) {
      if (!untransformed[axis]) signal.axes[2 - signal.rank++] = shape.axes[axis];
    }
    return signal;
  }
  [[nodiscard]] constexpr std::int64_t signals() const { return points() / length(); }
  // The points of one signal, and of all.
  [[nodiscard]] constexpr std::int64_t length() const { return signal_shape().points(); }
  [[nodiscard]] constexpr std::int64_t points() const { return shape.points() * batch; }
  [[nodiscard]] std::string family() const { return family_name(kind, signal_shape().rank); }

  // Over the whole shape. core/axes.hpp has the same as lengths and strides.
  [[nodiscard]] Array input() const;
  [[nodiscard]] Array output() const;
  // As the frames of a spectrogram do.
  [[nodiscard]] bool input_overlaps() const;
  [[nodiscard]] bool may_overwrite_input() const;

  // Without gaps, and with what overlapping frames share counted once.
  [[nodiscard]] std::size_t input_bytes() const;
  // Input plus output: the least that any implementation moves.
  [[nodiscard]] double moved_bytes() const { return static_cast<double>(input_bytes() + output().bytes()); }
  // The conventional 5 N log2 N for one transform of each signal, half for real data, whatever really executes.
  [[nodiscard]] double flops() const;
};

// For example "C2C/2048/batch:64/f32/fwd/out". core/case_list.hpp has the way back.
std::string problem_name(const Problem& problem);

// The same with the back end, as in "C2C/2048/batch:64/f32/fwd/out/cufft".
std::string case_name(const Problem& problem, std::string_view backend);

}  // namespace cufft_bench
