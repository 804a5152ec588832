// Takes timed samples of one operation, a transform or the copy, by one method.
#pragma once

#include <cstdint>
#include <vector>

#include "timing/buffers.hpp"

namespace cufft_bench {

// Fewer would not make a median worth the name.
inline constexpr std::int64_t min_samples = 9;

class Sampler {
 public:
  // Warms up.
  Sampler(Device& device, const Method& method, Buffers& buffers, const Operation& operation);

  // The time of one execution.
  Reading sample();

  // How many samples fit the default time for a case, counted on the wall clock.
  [[nodiscard]] std::int64_t default_samples() const { return default_samples_; }

 private:
  Device& device_;
  Cache cache_;
  Buffers& buffers_;
  Timer timer_;
  std::int64_t default_samples_ = min_samples;
};

struct Summary {
  double median = 0;
  double noise = 0;
  std::vector<double> spread;  // up to 32 samples, in the order taken
};

Summary summarise(std::vector<double> samples);

// Of the default number of samples.
double median_seconds(Device& device, const Method& method, Buffers& buffers, const Operation& operation);

}  // namespace cufft_bench
