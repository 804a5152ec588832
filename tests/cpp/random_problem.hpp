// Valid transforms of every kind, with any layout and axes.
#pragma once

#include <functional>
#include <random>

#include "core/validity.hpp"

namespace cufft_bench {

inline Problem random_problem(std::mt19937& generator, const std::function<std::int64_t()>& draw_length) {
  const auto below = [&](std::int64_t limit) { return static_cast<std::int64_t>(generator() % limit); };
  for (;;) {
    std::vector<std::int64_t> lengths(1 + below(3));
    for (std::int64_t& length : lengths) length = draw_length();
    Problem problem{.shape = shape_of(lengths), .batch = 1 + below(4), .precision = Precision::f64};
    problem.kind = static_cast<Kind>(below(3));
    problem.direction = problem.kind == Kind::c2c ? static_cast<Direction>(below(2)) : own_direction(problem.kind);
    problem.placement = static_cast<Placement>(below(3) / 2);
    std::vector<int> axes;
    for (int axis = 0; axis < problem.shape.rank; ++axis) {
      if (below(3) > 0) axes.push_back(axis);
    }
    if (!axes.empty()) problem.transform_only(axes);

    const auto draw_side = [&] {
      const std::int64_t form = below(6);
      if (form < 4) return SideLayout{static_cast<SideLayout::Form>(form % 3)};
      SideLayout side{SideLayout::Form::strided, 1 + below(2)};
      if (below(2) == 0) side.pitch = problem.shape.width() + below(3);
      if (below(3) == 0) side.height = problem.shape.height() + below(2);
      side.distance = 1 + below(3 * side.stride * problem.shape.points());
      return side;
    };
    problem.layout = {draw_side()};
    if (below(3) == 0) problem.layout.output = draw_side();
    if (is_valid(problem)) return problem;
  }
}

}  // namespace cufft_bench
