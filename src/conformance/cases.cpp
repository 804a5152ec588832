#include "conformance/cases.hpp"

#include <unordered_set>

#include "core/axes.hpp"
#include "core/parse.hpp"
#include "core/sizes.hpp"

namespace cufft_bench {
namespace {

std::vector<Shape> small_sizes(Kind /*kind*/, int rank) {
  constexpr std::array by_rank{"2..2^14, 15, 100, 127, 1000", "8x8..128x128, 16x64, 30x50", "8x8x8..32x32x32, 6x10x12"};
  return parse_sizes(by_rank.at(rank - 1));
}

template <class Value>
void unless_given(std::vector<Value>& axis, const std::vector<Value>& values) {
  if (axis.empty()) axis = values;
}

// Sizes that the user gave choose the ranks themselves.
void choose_transforms(Sweep& sweep) {
  for (const Kind kind : {Kind::c2c, Kind::r2c, Kind::c2r}) {
    sweep.families.push_back({kind});
    if (sweep.sizes.empty() && sweep.axes.empty()) sweep.families.insert(sweep.families.end(), {{kind, 2}, {kind, 3}});
  }
}

}  // namespace

void widen_for_conformance(Sweep& sweep) {
  if (!sweep.listed.empty()) return;
  if (sweep.families.empty()) choose_transforms(sweep);
  sweep.default_sizes = [usual = sweep.default_sizes](Kind kind, int rank) {
    return is_transform(kind) ? small_sizes(kind, rank) : std::vector{usual(kind, rank).front()};
  };
  if (!sweep.bytes) unless_given(sweep.batches, {1, 3, 37});
  unless_given(sweep.precisions, {Precision::f32, Precision::f64, Precision::f16, Precision::bf16});
  unless_given(sweep.directions, {Direction::forward, Direction::inverse});
  unless_given(sweep.placements, {Placement::out_of_place, Placement::in_place});
  unless_given(sweep.layouts, {Layout{}, parse_layout("interleaved"), parse_layout("pitched")});
}

void drop_layouts_without_gaps(std::vector<Case>& cases) {
  std::unordered_set<std::string> names;
  for (const Case& one : cases) names.insert(one.name());
  std::erase_if(cases, [&](const Case& one) {
    Case plain = one;
    plain.problem.layout = {};
    return one.problem != plain.problem && transformed_axes(one.problem) == transformed_axes(plain.problem) &&
           batch_axes(one.problem) == batch_axes(plain.problem) && names.contains(plain.name());
  });
}

}  // namespace cufft_bench
