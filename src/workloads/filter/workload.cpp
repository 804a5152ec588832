#include "workloads/workload.hpp"

#include "verify/host_fft.hpp"
#include "workloads/filter/check.hpp"
#include "workloads/round_trip.hpp"

namespace cufft_bench {
namespace {

std::unique_ptr<Plan> plan_with_benchmark_mask(const Backend& backend, const Problem& problem) {
  return plan_image_filter(backend, problem, benchmark_mask(problem.shape));
}

Reference filtered_by_fftw(const Problem& problem) {
  const Shape& shape = problem.shape;
  const Mask mask = benchmark_mask(shape);
  return reference_through_fftw(problem, [&]<class Wide>(std::vector<Complex<Wide>>& spectrum) {
    for (std::int64_t bin = 0; bin < shape.points(); ++bin) {
      spectrum[bin] = (mask.keeps(shape, shape.position(bin)) ? Wide{1} / shape.points() : 0) * spectrum[bin];
    }
    transform_on_host(spectrum, shape, true);
  });
}

}  // namespace

Workload filter_workload() {
  return {.default_sizes = "64x64..4096x4096",
          .transforms = 2,
          .plan = plan_with_benchmark_mask,
          .truth = {fill_with<Input>, filtered_by_fftw, find_bad_signal_with<Checksum<PlaneWaves>>},
          .parts = RoundTrip::parts,
          .fusions = [](const Problem& problem) {
            return std::vector{filter_fusion(problem, benchmark_mask(problem.shape))};
          }};
}

}  // namespace cufft_bench
