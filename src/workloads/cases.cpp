#include "workloads/cases.hpp"

#include "workloads/convolution.hpp"
#include "workloads/poisson.hpp"

namespace cufft_bench {
namespace {

ConvolutionFilter benchmark_filter(std::int64_t length) {
  ConvolutionFilter filter{std::vector<std::complex<double>>(length)};
  for (int number = 0; number < benchmark_taps; ++number) {
    const Tap tap = benchmark_tap(number, length);
    filter.taps[tap.delay] += std::complex<double>(tap.weight.re, tap.weight.im);
  }
  return filter;
}

}  // namespace

std::unique_ptr<Plan> plan_case(const Backend& backend, const Problem& problem) {
  switch (problem.kind) {
    case Kind::convolve: return plan_convolution(backend, problem, benchmark_filter(problem.length()));
    case Kind::filter: return plan_image_filter(backend, problem, benchmark_mask(problem.shape));
    case Kind::poisson: return plan_poisson(backend, problem);
    default: return backend.plan(problem);
  }
}

}  // namespace cufft_bench
