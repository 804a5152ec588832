#include "timing/sampler.hpp"

#include <algorithm>
#include <cmath>

#include "core/stopwatch.hpp"

namespace cufft_bench {
namespace {

constexpr double warm_up_seconds = 0.005;
constexpr double default_seconds = 0.025;
constexpr std::int64_t max_default_samples = 1001;

double quantile(const std::vector<double>& sorted, double fraction) {
  const double position = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], position - std::floor(position));
}

}  // namespace

Sampler::Sampler(Device& device, const Method& method, Buffers& buffers, const Operation& operation)
    : device_(device), cache_(method.cache), buffers_(buffers) {
  // Lazy loading would load the kernel while the gate holds the stream, or during graph capture.
  buffers.restore();
  operation(buffers.input(0), buffers.output(0));
  device.synchronize();

  timer_ = device.make_timer(method.timing, [&buffers, operation] { buffers.execute_each(operation); });

  const Stopwatch warm_up;
  int taken = 0;
  for (; taken < 2 || warm_up.seconds() < warm_up_seconds; ++taken) sample();
  const auto fitting = static_cast<std::int64_t>(taken * default_seconds / warm_up.seconds());
  default_samples_ = std::clamp(fitting, min_samples, max_default_samples);
}

Reading Sampler::sample() {
  buffers_.restore();
  if (cache_ == Cache::cold) device_.empty_cache();
  Reading reading = timer_();
  reading.seconds /= static_cast<double>(buffers_.executions());
  return reading;
}

Summary summarise(std::vector<double> samples) {
  Summary summary;
  const std::size_t kept = std::min<std::size_t>(samples.size(), 32);
  for (std::size_t part = 0; part < kept; ++part) {
    summary.spread.push_back(samples[(2 * part + 1) * samples.size() / (2 * kept)]);
  }
  std::ranges::sort(samples);
  summary.median = quantile(samples, 0.5);
  summary.noise = (quantile(samples, 0.75) - quantile(samples, 0.25)) / summary.median;
  return summary;
}

double median_seconds(Device& device, const Method& method, Buffers& buffers, const Operation& operation) {
  Sampler sampler(device, method, buffers, operation);
  std::vector<double> samples(sampler.default_samples());
  for (double& seconds : samples) seconds = sampler.sample().seconds;
  return summarise(std::move(samples)).median;
}

}  // namespace cufft_bench
