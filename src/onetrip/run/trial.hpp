// Times runners of one job on noise of its own, to choose among them.
#pragma once

#include "onetrip/run/runner.hpp"

namespace onetrip {

class Trial {
 public:
  explicit Trial(const Job& job);

  // Of each runner, from the medians of a few runs.
  [[nodiscard]] std::vector<double> microseconds(std::span<const std::unique_ptr<Runner>> runners) const;

  // A weighted sum of the output's bytes read as numbers, which equal results share up to rounding, and their norm.
  [[nodiscard]] std::pair<double, double> fingerprint(const Runner& runner) const;

 private:
  [[nodiscard]] double time_once(const Runner& runner) const;
  void fill() const;
  void reserve_workspace(const Runner& runner) const;
  [[nodiscard]] Call call_of(const Runner& runner) const;

  const Transform transform_;
  OwnStream stream_ = make_stream();
  Word before_ = 0;  // the bytes that negative strides reach below a pointer
  Word bytes_ = 0;
  DeviceMemory input_;
  DeviceMemory output_;  // of each array that is stored to, one after another
  Word output_bytes_ = 0;
  std::vector<void*> arrays_;
  std::vector<double> scalars_ = std::vector<double>(ONETRIP_MAX_OPERATIONS, 1);
  mutable DeviceMemory workspace_;
  mutable Word workspace_bytes_ = 0;
};

}  // namespace onetrip
