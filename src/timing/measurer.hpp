// Plans, times and verifies cases, one at a time. A failure is a Measurement, never an exception.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "timing/sampler.hpp"
#include "verify/reference.hpp"

namespace cufft_bench {

class Measurer {
 public:
  Measurer(Device& device, const Method& method) : device_(device), method_(method) {}

  // Allocates, plans and warms up, unless that case is the current one already. Frees the previous case first.
  void begin(const Backend& backend, const Problem& problem);
  [[nodiscard]] std::int64_t default_samples() const;
  void take_samples(std::int64_t count);
  // Verifies the plan, and sums up the samples taken since begin().
  Measurement finish();

  // Frees the current case.
  void release() { current_.reset(); }

  // All of the above, with the default number of samples.
  Measurement measure(const Backend& backend, const Problem& problem);

 private:
  struct Current {
    Current(Device& device, const Method& method, const Backend& backend, const Problem& problem);

    std::string backend;
    Buffers buffers;
    double plan_seconds = 0;
    std::unique_ptr<Plan> plan;
    Operation operation;
    std::unique_ptr<Sampler> sampler;
  };

  template <class Step>
  void attempt(const Step& step);

  Device& device_;
  Method method_;
  Problem problem_;
  // These two cost more than most cases, and serve all back ends of the problem.
  std::optional<Reference> reference_;
  std::optional<double> copy_seconds_;

  std::unique_ptr<Current> current_;
  std::vector<double> samples_;
  Measurement result_;
};

}  // namespace cufft_bench
