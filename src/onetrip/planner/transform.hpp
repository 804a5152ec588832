// What the planner is asked: a validated transform in its simplest form, and the limits of a card.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "onetrip/kernels/program.hpp"

namespace onetrip {

// What the points along a transformed axis are. Of real ones, only half the spectrum is kept. The other kinds have
// walls at both ends, in place of a period. Only a job has those: see fusion/walls.hpp.
// NOLINTNEXTLINE(performance-enum-size): an Axis is a key, and has no padding
enum class Kind : Word { complex, real, dct1, dct2, dct3, dct4, dst1, dst2, dst3, dst4 };
// From points to bins, or from a half spectrum back to real points, or there and back with a filter between, or
// nowhere. The sign of the exponent is no part of this: each execution gives it.
enum class Course : std::uint8_t { forward, backward, convolution, pointwise };
enum class Precision : std::uint8_t { f32, f64, f16, bf16 };

// Where an end has an expression, its strides are those of the array that leads it.
struct Axis {
  Word length = 1;
  Word input_stride = 0;
  Word output_stride = 0;
  Word filter_stride = 0;  // of the expression between a transform and its way back
  Kind kind = Kind::complex;

  [[nodiscard]] bool has_walls() const { return kind > Kind::real; }
};

struct Transform {
  Course course = Course::forward;
  Precision precision = Precision::f32;
  std::vector<Axis> axes;     // outermost first. Only the last may be real
  std::vector<Axis> batches;  // outermost first
  bool in_place = false;
  // A convolution with none between takes a table.
  std::array<Workload, part::count> expressions{};
  bool whole_spectrum = false;    // whether the one between has every bin of real points, and not the lower half
  bool asks_for_signals = false;  // whether an expression needs their numbers
  bool wide = false;              // or 64 bits for an index
  Word kept_signals = 0;          // if not 0, the expressions sum the signals whose numbers are so far apart
  // See Numbered. Whether the first batch axis numbers the signals, and the Scatter's terms for each `caller` array.
  bool numbers_signals = false;
  std::array<Word, caller::count> scatter_terms{};
  Word overlap = 1;  // 2 or 4 where the signals are frames, of which about so many have each element of the input
  // Of a job with walls. With `reals`, every axis has them, and both sides are real.
  bool reals = false;
  bool orthogonalizes = false;
  bool rests_as_stored = false;  // see rests.hpp

  [[nodiscard]] int rank() const { return static_cast<int>(axes.size()); }
  [[nodiscard]] bool convolves() const { return course == Course::convolution; }
  [[nodiscard]] bool real() const { return axes.back().kind == Kind::real; }
  [[nodiscard]] bool real_input() const { return reals || (real() && course != Course::backward); }
  [[nodiscard]] bool real_output() const { return reals || (real() && course != Course::forward); }
  [[nodiscard]] bool has_walls() const { return std::ranges::any_of(axes, &Axis::has_walls); }
  [[nodiscard]] bool halves() const { return real() && !convolves(); }
  // The elements along an axis of one side.
  [[nodiscard]] Word extent(const Axis& axis, bool output) const {
    return axis.kind == Kind::real && !(output ? real_output() : real_input()) ? axis.length / 2 + 1 : axis.length;
  }
  [[nodiscard]] bool expressed(int part) const { return expressions.at(part).leading_bytes > 0; }
  [[nodiscard]] bool scattered() const { return std::ranges::max(scatter_terms) > 0; }
  [[nodiscard]] bool half_storage() const { return precision == Precision::f16 || precision == Precision::bf16; }
  [[nodiscard]] std::uint8_t element() const {
    return !half_storage() ? element::native : precision == Precision::f16 ? element::f16 : element::bf16;
  }
  // Of a complex number, as kernels compute with it and as global memory holds it.
  [[nodiscard]] int point_bytes() const { return precision == Precision::f64 ? 16 : 8; }
  [[nodiscard]] int stored_bytes() const { return half_storage() ? 4 : point_bytes(); }
  [[nodiscard]] Word input_element_bytes() const {
    return expressed(part::before) ? expressions[part::before].leading_bytes : stored_bytes() / (real_input() ? 2 : 1);
  }
  [[nodiscard]] Word output_element_bytes() const {
    return expressed(part::after) ? expressions[part::after].leading_bytes : stored_bytes() / (real_output() ? 2 : 1);
  }

  [[nodiscard]] static Word product(const std::vector<Axis>& some) {
    Word all = 1;
    for (const Axis& axis : some) all *= axis.length;
    return all;
  }
  [[nodiscard]] Word length() const { return product(axes); }
  [[nodiscard]] Word batch() const { return product(batches); }
  // What a step along that batch axis adds to a signal's number.
  [[nodiscard]] Word signals_within(std::size_t batch) const {
    Word all = 1;
    while (++batch < batches.size()) all *= batches[batch].length;
    return all;
  }
  // The complex points of the whole batch's spectrum.
  [[nodiscard]] Word bins() const {
    const Word width = axes.back().length;
    return length() / width * (real() ? width / 2 + 1 : width) * batch();
  }
  // The data's size and 64 MiB. A plan that cannot keep to it still does the transform.
  [[nodiscard]] Word workspace_allowance() const {
    return length() * batch() * stored_bytes() / (real() ? 2 : 1) + (Word{64} << 20);
  }
};

// All fields are words, so that a card can be part of a cache's key.
struct Card {
  Word architecture = 0;  // 90 for sm_90
  Word sm_count = 0;
  Word l2_bytes = 0;
  Word shared_bytes_per_block = 0;
  Word shared_bytes_per_sm = 0;
  Word threads_per_sm = 0;
  Word has_clusters = 0;  // and a copy engine for shared memory
  Word megahertz = 0;
  Word gigabytes_per_second = 0;
  Word singles_per_double = 0;  // the ratio of their arithmetic rates
};

}  // namespace onetrip
