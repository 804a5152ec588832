#include "core/canonical.hpp"

#include <algorithm>

#include "core/axes.hpp"
#include "core/validity.hpp"

namespace cufft_bench {
namespace {

using Form = SideLayout::Form;

// Along an axis of one element a stride means nothing.
std::vector<Axis> significant_axes(const Problem& problem) {
  std::vector<Axis> axes = transformed_axes(problem);
  for (Axis& axis : axes) {
    if (axis.length == 1) axis = {1, 0, 0};
  }
  std::ranges::copy(batch_axes(problem), std::back_inserter(axes));
  return axes;
}

// The signals as a batch of whole shapes.
Problem without_axes(Problem problem) {
  problem.batch = problem.signals();
  problem.shape = problem.signal_shape();
  problem.untransformed = {};
  return problem;
}

// Leading axes that are not transformed join the batch, and neighbouring ones each other.
Problem with_fewest_axes(const Problem& problem) {
  Problem fewest = problem;
  std::vector<std::int64_t> lengths;
  std::vector<int> transformed;
  for (int axis = 3 - problem.shape.rank; axis < 3; ++axis) {
    const std::int64_t length = problem.shape.axes.at(axis);
    if (!problem.untransformed.at(axis)) {
      transformed.push_back(static_cast<int>(lengths.size()));
      lengths.push_back(length);
    } else if (lengths.empty()) {
      fewest.batch *= length;
    } else if (transformed.back() + 1 < std::ssize(lengths)) {
      lengths.back() *= length;
    } else if (length > 1) {
      lengths.push_back(length);
    }
  }
  fewest.shape = shape_of(lengths);
  fewest.transform_only(transformed);
  return fewest;
}

// One side of without_axes(problem) in numbers, with none that it can do without.
SideLayout spelled_out(const Problem& problem, std::int64_t Axis::* stride, bool real) {
  const std::vector<Axis> axes = transformed_axes(problem);
  const std::int64_t width = problem.half_spectrum() && !real ? axes.back().length / 2 + 1 : axes.back().length;
  const auto embedding = [&](std::size_t from_end, std::int64_t tight) -> std::int64_t {
    if (axes.size() <= from_end) return 0;
    const std::int64_t length = axes[axes.size() - from_end - 1].*stride / axes[axes.size() - from_end].*stride;
    return length == tight ? 0 : length;
  };
  const std::int64_t tight_distance = (axes.size() == 1 ? width : axes.front().length) * axes.front().*stride;
  const std::vector<Axis> batches = batch_axes(problem);
  SideLayout side{Form::strided, axes.back().*stride, batches.empty() ? tight_distance : batches.back().*stride,
                  embedding(1, width), embedding(2, problem.signal_shape().height())};
  if (side.stride == 1 && side.distance == tight_distance && (side.pitch != 0 || side.height != 0)) {
    side.stride = side.distance = 0;
  }
  return side;
}

// Plainest first.
std::vector<Layout> layouts_with(const SideLayout& input, const SideLayout& output) {
  const auto named_or = [](const SideLayout& last) {
    return std::array<SideLayout, 4>{{{Form::contiguous}, {Form::interleaved}, {Form::pitched}, last}};
  };
  std::vector<Layout> layouts;
  for (const SideLayout& both : named_or(input)) layouts.push_back({both});
  layouts.push_back({output});
  for (const SideLayout& from : named_or(input)) {
    for (const SideLayout& to : named_or(output)) layouts.push_back({from, to});
  }
  return layouts;
}

}  // namespace

Problem canonical(const Problem& problem) {
  const std::vector<Axis> wanted = significant_axes(problem);
  const std::vector<Layout> given = layouts_with(problem.layout, problem.layout.output.value_or(problem.layout));
  const std::vector<Layout> derived = layouts_with(spelled_out(problem, &Axis::input_stride, problem.input().real),
                                                   spelled_out(problem, &Axis::output_stride, problem.output().real));
  for (auto [candidate, layouts] : {std::pair{without_axes(problem), &derived},
                                    std::pair{with_fewest_axes(problem), &given}, std::pair{problem, &given}}) {
    for (const Layout& layout : *layouts) {
      candidate.layout = layout;
      if (is_valid(candidate) && significant_axes(candidate) == wanted) return candidate;
    }
  }
  return problem;
}

Problem as_named(const Problem& problem) {
  require_valid(problem);
  return problem.layout.is_simple() && problem.transforms_every_axis() ? problem : canonical(problem);
}

}  // namespace cufft_bench
