#include "verify/reference.hpp"

#include <algorithm>

#include "verify/host_fft.hpp"
#include "verify/sampled_bins.hpp"

namespace cufft_bench {
namespace {

constexpr std::int64_t longest_whole_signal = 1 << 16;

}  // namespace

void Reference::add(std::int64_t index, const Complex<long double>& value) {
  indices.push_back(index);
  values.push_back(value);
}

void Reference::add_signal(const Problem& problem, std::int64_t signal,
                           const std::function<Complex<long double>(std::int64_t)>& value_at) {
  const std::int64_t length = problem.length();
  for (std::int64_t number = 0; number < std::min(length, longest_whole_signal); ++number) {
    const auto point =
        length <= longest_whole_signal ? number : static_cast<std::int64_t>(random_bits(number) % length);
    add(signal * length + point, value_at(point));
  }
}

std::vector<std::int64_t> sampled_signals(const Problem& problem) {
  const std::int64_t all = problem.signals();
  if (all == 1 || problem.length() > longest_whole_signal) return {all - 1};
  const std::int64_t count = std::min(all, std::clamp<std::int64_t>(longest_whole_signal / problem.length(), 2, 64));
  std::vector<std::int64_t> signals(count);
  for (std::int64_t number = 0; number < count; ++number) signals[number] = number * (all - 1) / (count - 1);
  return signals;
}

Reference transform_reference(const Problem& problem) {
  if (problem.length() <= longest_whole_signal) return reference_through_fftw(problem, [](auto& /*spectrum*/) {});
  Reference reference;
  add_sampled_bins(problem, problem.signals() - 1, reference);
  return reference;
}

}  // namespace cufft_bench
