#include "measure/reference.hpp"

#include <algorithm>

#include "measure/direct_check.hpp"
#include "measure/host_fft.hpp"
#include "measure/sampled_bins.hpp"

namespace cufft_bench {
namespace {

constexpr std::int64_t longest_whole_signal = 1 << 16;

std::vector<std::int64_t> sampled_signals(const Problem& problem) {
  if (problem.signals() == 1 || problem.length() > longest_whole_signal) return {problem.signals() - 1};
  const std::int64_t count =
      std::min(problem.signals(), std::clamp<std::int64_t>(longest_whole_signal / problem.length(), 2, 64));
  std::vector<std::int64_t> signals(count);
  for (std::int64_t number = 0; number < count; ++number)
    signals[number] = number * (problem.signals() - 1) / (count - 1);
  return signals;
}

// Adds every point of a short signal, and random ones of a long one.
template <class ValueAt>
void add_points(const Problem& problem, std::int64_t signal, const ValueAt& value_at, Reference& reference) {
  const std::int64_t length = problem.length();
  for (std::int64_t number = 0; number < std::min(length, longest_whole_signal); ++number) {
    const auto point =
        length <= longest_whole_signal ? number : static_cast<std::int64_t>(random_bits(number) % length);
    reference.add(signal * length + point, complex_cast<long double>(value_at(point)));
  }
}

template <class Wide>
void add_through_fftw(const Problem& problem, std::int64_t signal, Reference& reference) {
  const Shape shape = problem.signal_shape();
  const Input input(problem);
  std::vector<Complex<Wide>> points(shape.points());
  for (std::int64_t point = 0; point < shape.points(); ++point) {
    points[point] = complex_cast<Wide>(input.at(signal, shape.position(point)));
  }
  transform_on_host(points, shape, problem.inverse());
  if (problem.kind == Kind::filter) {
    const Mask mask = benchmark_mask(shape);
    for (std::int64_t bin = 0; bin < shape.points(); ++bin) {
      points[bin] = (mask.keeps(shape, shape.position(bin)) ? Wide{1} / shape.points() : 0) * points[bin];
    }
    transform_on_host(points, shape, true);
  }
  add_points(problem, signal, [&](std::int64_t point) { return points[point]; }, reference);
}

}  // namespace

Reference reference_output(const Problem& problem) {
  Reference reference;
  for (const std::int64_t signal : sampled_signals(problem)) {
    if (DirectCheck::serves(problem.kind)) {
      const DirectCheck check(problem, 0);
      const auto value_at = [&](std::int64_t point) {
        return check.expected<long double>(signal, problem.signal_shape().position(point));
      };
      add_points(problem, signal, value_at, reference);
    } else if (problem.kind != Kind::filter && problem.length() > longest_whole_signal) {
      add_sampled_bins(problem, signal, reference);
    } else if (problem.precision == Precision::f64) {
      add_through_fftw<long double>(problem, signal, reference);
    } else {
      add_through_fftw<double>(problem, signal, reference);
    }
  }
  return reference;
}

}  // namespace cufft_bench
