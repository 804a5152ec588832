#include "core/problem.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/axes.hpp"
#include "core/errors.hpp"

namespace cufft_bench {
namespace {

Array side_of(const Problem& problem, const SideLayout& layout, bool real) {
  const auto arranged = [&](bool of_reals, const Shape& stored) {
    return layout.arrange({.precision = problem.precision,
                           .real = of_reals,
                           .batch = problem.batch,
                           .rows = stored.rows(),
                           .width = stored.width(),
                           .height = stored.height()});
  };
  if (!problem.half_spectrum()) return arranged(facts_of(problem.kind).real, problem.shape);

  const int halved = !problem.untransformed[2] ? 2 : !problem.untransformed[1] ? 1 : 0;
  const bool padded = problem.in_place() && !problem.layout.output && halved == 2;
  if (real && !padded) return arranged(true, problem.shape);

  Shape bins = problem.shape;
  bins.axes.at(halved) = bins.axes.at(halved) / 2 + 1;
  Array array = arranged(false, bins);
  if (real) {
    // In place, each real row starts where its spectrum does.
    array.real = true;
    array.width = problem.shape.width();
    array.pitch *= 2;
    array.distance *= 2;
  }
  return array;
}

bool frames_overlap(const Array& array) {
  return array.pitch >= array.width && array.plane_gap >= 0 && signals_overlap(array);
}

}  // namespace

std::string to_string(const Shape& shape) {
  return fmt::format("{}", fmt::join(shape.axes.end() - shape.rank, shape.axes.end(), "x"));
}

Shape shape_of(const std::vector<std::int64_t>& lengths) {
  Shape shape;
  shape.rank = static_cast<int>(lengths.size());
  std::ranges::copy(lengths, shape.axes.end() - shape.rank);
  return shape;
}

std::string family_name(Kind kind, int rank) {
  return is_transform(kind) && rank > 1 ? fmt::format("{}_{}D", word(kind), rank) : std::string(word(kind));
}

std::vector<FamilyChoice> all_families() {
  std::vector<FamilyChoice> families;
  for (std::size_t number = 0; number < kind_facts.size(); ++number) {
    const auto kind = static_cast<Kind>(number);
    families.push_back({kind, facts_of(kind).rank});
    if (is_transform(kind)) families.insert(families.end(), {{kind, 2}, {kind, 3}});
  }
  return families;
}

std::vector<int> Problem::axis_numbers() const {
  std::vector<int> numbers;
  for (int number = 0; number < shape.rank; ++number) {
    if (!untransformed.at(3 - shape.rank + number)) numbers.push_back(number);
  }
  return numbers;
}

void Problem::transform_only(const std::vector<int>& numbers) {
  const int last = std::ranges::max(numbers);
  if (last >= shape.rank) {
    throw UsageError(fmt::format("size {} has no axis {}; axes are counted from 0", to_string(shape), last));
  }
  if (half_spectrum() && numbers.back() != last)
    throw UsageError("a real transform can only halve the rightmost of its axes, so name that one last");
  untransformed = {};
  for (int number = 0; number < shape.rank; ++number) {
    untransformed.at(3 - shape.rank + number) = std::ranges::count(numbers, number) == 0;
  }
}

Array Problem::input() const {
  if (kind != Kind::spectrogram) return side_of(*this, layout, kind == Kind::r2c);
  return side_of(*this, {SideLayout::Form::strided, 1, std::max<std::int64_t>(shape.width() / 4, 1)}, true);
}

Array Problem::output() const {
  if (kind == Kind::spectrogram) return side_of({shape.width() / 2 + 1, batch, precision, {}, {}, kind}, {}, true);
  if (layout.output) return side_of(*this, *layout.output, kind == Kind::c2r);
  // A layout in which real frames overlap can only be that of the input.
  if (kind == Kind::r2c && input_overlaps()) return side_of(*this, {}, false);
  return side_of(*this, layout, kind == Kind::c2r);
}

bool Problem::input_overlaps() const {
  return (layout.distance != 0 || kind == Kind::spectrogram) && !in_place() && frames_overlap(input());
}

bool Problem::may_overwrite_input() const {
  if (in_place() || kind == Kind::c2r) return true;
  if (kind != Kind::r2c) return false;
  // Out of place too, cuFFT uses the input of C2R and of strided R2C as scratch.
  const Axis last = transformed_axes(*this).back();
  return last.input_stride != 1 || last.output_stride != 1;
}

std::size_t Problem::input_bytes() const {
  const Array array = input();
  if (!input_overlaps()) return array.bytes();
  const std::int64_t last = array.offset(batch - 1, array.rows - 1, array.width - 1);
  return std::min(array.elements(), last / std::gcd(array.stride, array.distance) + 1) * array.element_bytes();
}

double Problem::flops() const {
  const double transforms = 5.0 * static_cast<double>(points()) * std::log2(static_cast<double>(length()));
  return half_spectrum() || has_walls(kind) || kind == Kind::spectrogram ? transforms / 2 : transforms;
}

std::string problem_name(const Problem& problem) {
  std::string variant = problem.family();
  if (!problem.transforms_every_axis()) variant += fmt::format("_axes{}", fmt::join(problem.axis_numbers(), "_"));
  if (problem.layout != Layout{}) variant += "_" + to_string(problem.layout);
  return fmt::format("{}/{}/batch:{}/{}/{}/{}", variant, to_string(problem.shape), problem.batch,
                     word(problem.precision), word(problem.direction), word(problem.placement));
}

std::string case_name(const Problem& problem, std::string_view backend) {
  return fmt::format("{}/{}", problem_name(problem), backend);
}

}  // namespace cufft_bench
