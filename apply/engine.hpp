// Runs a workload once on the chosen device, from host memory to host memory.
#pragma once

#include <cmath>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/backend.hpp"
#include "core/memory.hpp"

namespace cufft_bench {

// As the user typed them.
struct EngineChoice {
  std::string device = "0";
  std::string backend;  // the device's library if empty
  std::string precision = "f32";
};

class Engine {
 public:
  // Throws UsageError for a choice that is not there.
  explicit Engine(const EngineChoice& choice);

  [[nodiscard]] const Backend& backend() const { return backend_; }
  [[nodiscard]] Precision precision() const { return precision_; }

  // Throws Unsupported if the back end lacks the family.
  [[nodiscard]] Problem problem(Kind kind, const Shape& shape, std::int64_t batch = 1) const;

  // `values` is the input, and then the output. Throws if that is not finite.
  template <class Real>
  void run(Plan& plan, std::vector<Real>& values) const {
    const std::size_t bytes = std::span(values).size_bytes();
    const Memory input = memory_.upload(values.data(), bytes);
    // Starting from the input leaves no part of it undefined where the plan writes less.
    const Memory output = memory_.upload(values.data(), bytes);
    plan.execute(input.get(), output.get(), nullptr);
    memory_.transfer(values.data(), output.get(), bytes);
    for (const Real value : values) {
      if (!std::isfinite(value)) throw std::runtime_error("the back end gave a result that is not finite");
    }
  }

 private:
  Backend backend_;
  Precision precision_ = Precision::f32;
  MemorySpace memory_{};
};

}  // namespace cufft_bench
