#include "workloads/workload.hpp"

#include "core/sizes.hpp"

namespace cufft_bench {

Workload workload_of(Kind kind) {
  switch (kind) {
    case Kind::convolve: return convolution_workload();
    case Kind::spectrogram: return spectrogram_workload();
    case Kind::filter: return filter_workload();
    case Kind::poisson: return poisson_workload();
    case Kind::shift: return shift_workload();
    default: break;
  }
  return {.default_sizes = "2..2^24, 64x64..4096x4096, 16x16x16..256x256x256",
          .truth = has_walls(kind) ? wall_truth() : transform_truth()};
}

std::vector<Shape> default_sizes(Kind kind, int rank) {
  std::vector<Shape> sizes = parse_sizes(workload_of(kind).default_sizes);
  std::erase_if(sizes, [&](const Shape& shape) { return shape.rank != rank; });
  return sizes;
}

std::unique_ptr<Plan> plan_case(const Backend& backend, const Problem& problem) {
  return workload_of(problem.kind).plan(backend, problem);
}

Reference reference_output(const Problem& problem) { return workload_of(problem.kind).truth.reference(problem); }

}  // namespace cufft_bench
