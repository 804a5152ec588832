// The input and output of every execution in one sample.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "timing/device.hpp"

namespace cufft_bench {

using Operation = std::function<void(const void* input, void* output)>;

// Of the copy that reads and writes as many bytes as the problem does.
std::size_t copy_bytes(const Problem& problem);

// Executions share their buffers, but for an input that they overwrite: each then has its own. An unnormalised
// transform repeated on its own output overflows within some twenty runs.
class Buffers {
 public:
  Buffers(Device& device, const Problem& problem, std::int64_t executions);

  [[nodiscard]] std::int64_t executions() const { return executions_; }
  [[nodiscard]] void* input(std::int64_t execution) const;
  [[nodiscard]] void* output(std::int64_t execution) const;

  void execute_each(const Operation& operation) const;

  [[nodiscard]] bool need_restoring() const { return problem_.may_overwrite_input(); }
  // Refills the inputs that executions overwrite.
  void restore();
  // Makes sure that no earlier result is left to be mistaken for the next one.
  void poison_output();

 private:
  void fill(std::int64_t execution);

  Device& device_;
  Problem problem_;
  std::int64_t executions_;
  std::size_t pitch_ = 0;
  std::size_t output_bytes_ = 0;
  Memory inputs_ = no_memory();
  Memory output_ = no_memory();
};

}  // namespace cufft_bench
