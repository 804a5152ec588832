#include "workloads/workload.hpp"

#include "workloads/convolution/check.hpp"
#include "workloads/convolution/plan.hpp"

namespace cufft_bench {
namespace {

std::unique_ptr<Plan> plan_with_benchmark_taps(const Backend& backend, const Problem& problem) {
  ConvolutionFilter filter{std::vector<std::complex<double>>(problem.length())};
  for (const Tap& tap : benchmark_taps(problem.length())) {
    filter.taps[tap.delay] += std::complex<double>(tap.weight.re, tap.weight.im);
  }
  return plan_convolution(backend, problem, filter);
}

}  // namespace

Workload convolution_workload() {
  return {.default_sizes = "64..2^16",
          .transforms = 2,
          .plan = plan_with_benchmark_taps,
          .truth = {fill_with<Input>, reference_from<DirectConvolution>,
                    find_bad_signal_with<DirectCheck<DirectConvolution>>}};
}

}  // namespace cufft_bench
