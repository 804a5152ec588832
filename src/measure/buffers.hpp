// The input and output of every execution in one sample.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "measure/device.hpp"

namespace cufft_bench {

using Operation = std::function<void(const void* input, void* output)>;

// Out of place, all executions share one input and one output. In place, each has its own buffer: an unnormalised
// transform repeated on its own output overflows within some twenty runs.
class Buffers {
 public:
  Buffers(Device& device, const Problem& problem, std::int64_t executions);

  [[nodiscard]] std::int64_t executions() const { return executions_; }
  [[nodiscard]] const void* input(std::int64_t execution) const;
  [[nodiscard]] void* output(std::int64_t execution) const;

  void execute_each(const Operation& operation) const;

  [[nodiscard]] bool need_restoring() const { return problem_.in_place(); }
  // Refills the inputs that executions overwrite.
  void restore();
  // Makes sure that no earlier result is left to be mistaken for the next one.
  void poison_output();

 private:
  Device& device_;
  Problem problem_;
  std::int64_t executions_;
  std::size_t pitch_;
  Memory input_;
  Memory output_;
};

}  // namespace cufft_bench
