#include "core/axes.hpp"

#include <algorithm>
#include <functional>

namespace cufft_bench {
namespace {

std::vector<Axis> axes_of_shape(const Problem& problem, bool transformed) {
  const Position input = problem.input().steps();
  const Position output = problem.output().steps();
  std::vector<Axis> axes;
  for (int axis = 3 - problem.shape.rank; axis < 3; ++axis) {
    if (problem.untransformed.at(axis) == transformed) continue;
    axes.push_back({problem.shape.axes.at(axis), input.at(axis), output.at(axis)});
  }
  return axes;
}

}  // namespace

std::vector<Axis> transformed_axes(const Problem& problem) { return axes_of_shape(problem, true); }

std::vector<Axis> batch_axes(const Problem& problem) {
  std::vector<Axis> axes = axes_of_shape(problem, false);
  axes.push_back({problem.batch, problem.input().distance, problem.output().distance});
  std::erase_if(axes, [](const Axis& axis) { return axis.length == 1; });
  std::ranges::sort(axes, std::greater{}, &Axis::output_stride);

  std::vector<Axis> merged;
  for (const Axis& axis : axes) {
    if (!merged.empty() && merged.back().input_stride == axis.length * axis.input_stride &&
        merged.back().output_stride == axis.length * axis.output_stride) {
      merged.back() = {merged.back().length * axis.length, axis.input_stride, axis.output_stride};
    } else {
      merged.push_back(axis);
    }
  }
  return merged;
}

}  // namespace cufft_bench
