#include "workloads/fusion.hpp"

#include "workloads/filter/plan.hpp"

namespace cufft_bench {

// A low pass keeps the bins of a row up to some distance from column 0. Comparing those whole numbers gives exactly
// the mask of Mask::keeps in any precision, which a sum of squares in f32 does not.
Fusion filter_fusion(const Problem& problem, Mask mask) {
  const Shape& shape = problem.shape;
  const Mask low_pass{mask.radius};
  std::vector<double> reaches(shape.height());
  std::int64_t reach = shape.width() / 2;
  for (std::int64_t y = 0; 2 * y <= shape.height(); ++y) {
    while (reach >= 0 && !low_pass.keeps(shape, {0, y, reach})) --reach;
    reaches[y] = reaches[(shape.height() - y) % shape.height()] = static_cast<double>(reach);
  }
  std::vector<double> distances(shape.width());
  for (std::int64_t x = 0; x < shape.width(); ++x) distances[x] = static_cast<double>(std::min(x, shape.width() - x));

  Fusion fusion({shape, problem.batch, problem.precision});
  const int bin = fusion.apply(ONETRIP_TRANSFORM, fusion.load_input(fusion.array_of(problem.input())));
  const int distance = fusion.load_table(std::move(distances), 1);
  const int inside = fusion.apply(ONETRIP_LESS_OR_EQUAL, distance, fusion.load_table(std::move(reaches), 0));
  const int zero = fusion.constant(0);
  const int kept = fusion.apply(ONETRIP_SELECT, inside, mask.high_pass ? zero : bin, mask.high_pass ? bin : zero);
  fusion.store_output(fusion.apply(ONETRIP_TRANSFORM, kept), fusion.array_of(problem.output()));
  fusion.scale = 1 / static_cast<double>(problem.length());
  return fusion;
}

}  // namespace cufft_bench
