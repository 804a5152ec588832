#include "workloads/fusion.hpp"

#include "workloads/poisson/plan.hpp"

namespace cufft_bench {

std::vector<Fusion> poisson_fusions(const Problem& problem) {
  if (poisson_transforms(problem).empty()) return {};
  const Shape inside(problem.shape.height() - 2, problem.shape.width() - 2);
  Fusion fusion({.shape = inside, .batch = problem.batch, .precision = problem.precision, .kind = Kind::dst1});
  onetrip_array grid = fusion.array_of(problem.input());
  grid.offset.start = problem.input().offset(0, 1, 1);

  const auto eigenvalues = [&](int axis) {
    std::vector<double> values(inside.axes.at(1 + axis));
    for (std::int64_t mode = 0; mode < std::ssize(values); ++mode)
      values[mode] = stencil_eigenvalue(mode + 1, std::ssize(values) + 1);
    return fusion.load_table(std::move(values), axis);
  };
  const int modes = fusion.apply(ONETRIP_TRANSFORM, fusion.load_input(grid));
  const int down = eigenvalues(0);
  const int divided = fusion.apply(ONETRIP_DIVIDE, modes, fusion.apply(ONETRIP_ADD, down, eigenvalues(1)));
  fusion.store_output(fusion.apply(ONETRIP_TRANSFORM, divided), grid);
  fusion.scale = 1 / static_cast<double>(poisson_transforms(problem).front().length());
  return {fusion};
}

}  // namespace cufft_bench
