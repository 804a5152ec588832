// The two complex transforms around a step on the spectrum.
#pragma once

#include "core/backend.hpp"

namespace cufft_bench {

class RoundTrip : public Plan {
 public:
  RoundTrip(const PlanMaker& transforms, const Problem& problem)
      : forward_(transforms(parts(problem).front())), inverse_(transforms(parts(problem).back())) {}

  static std::vector<Problem> parts(const Problem& problem) {
    return {{problem.shape, problem.batch, problem.precision},
            {problem.shape, problem.batch, problem.precision, Direction::inverse, Placement::in_place}};
  }

  void execute(const void* input, void* output, StreamHandle stream) final {
    forward_->execute(input, output, stream);
    change_spectrum(output, stream);
    inverse_->execute(output, output, stream);
  }

  [[nodiscard]] std::size_t workspace_bytes() const override {
    return forward_->workspace_bytes() + inverse_->workspace_bytes();
  }

  [[nodiscard]] std::optional<double> module_seconds() const override {
    if (const auto first = forward_->module_seconds()) return *first + inverse_->module_seconds().value_or(0);
    return std::nullopt;
  }

  [[nodiscard]] std::string route() const override { return joined_routes({forward_.get(), inverse_.get()}); }

 private:
  virtual void change_spectrum(void* spectrum, StreamHandle stream) = 0;

  std::unique_ptr<Plan> forward_;
  std::unique_ptr<Plan> inverse_;
};

}  // namespace cufft_bench
