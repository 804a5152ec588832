// Times runners of one transform on noise of its own, to choose among them.
#pragma once

#include "onetrip/run/runner.hpp"

namespace onetrip {

class Trial {
 public:
  explicit Trial(const Transform& transform);

  // Of each runner, from the medians of a few runs.
  [[nodiscard]] std::vector<double> microseconds(std::span<const std::unique_ptr<Runner>> runners) const;

  // A weighted sum of the output's bytes read as numbers, which equal results share up to rounding, and their norm.
  [[nodiscard]] std::pair<double, double> fingerprint(const Runner& runner) const;

 private:
  [[nodiscard]] double time_once(const Runner& runner) const;
  void fill() const;
  void reserve_workspace(const Runner& runner) const;
  [[nodiscard]] Execution execution_of(const Runner& runner) const;

  Transform transform_;
  OwnStream stream_ = make_stream();
  Word before_ = 0;  // the bytes that negative strides reach below a pointer
  Word bytes_ = 0;
  DeviceMemory input_;
  DeviceMemory output_;
  mutable DeviceMemory workspace_;
  mutable Word workspace_bytes_ = 0;
};

}  // namespace onetrip
