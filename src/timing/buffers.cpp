#include "timing/buffers.hpp"

#include <algorithm>

#include "fftmath/bits.hpp"
#include "workloads/workload.hpp"

namespace cufft_bench {

std::size_t copy_bytes(const Problem& problem) {
  return ceil_div<std::size_t>(problem.input_bytes() + problem.output().bytes(), 16) * 8;
}

Buffers::Buffers(Device& device, const Problem& problem, std::int64_t executions)
    : device_(device), problem_(problem), executions_(executions) {
  // Both must also hold the copy that the case is compared with.
  output_bytes_ = std::max(problem.output().span_bytes(), copy_bytes(problem));
  const std::size_t input_bytes =
      std::max(problem.input().span_bytes(), problem.in_place() ? output_bytes_ : copy_bytes(problem));
  if (need_restoring()) pitch_ = ceil_div(input_bytes, buffer_alignment) * buffer_alignment;

  const std::size_t all_inputs = pitch_ * (executions - 1) + input_bytes;
  inputs_ = device.allocate(all_inputs);
  if (!problem.in_place()) output_ = device.allocate(output_bytes_);
  // A back end that reads a layout's gaps then gives NaN.
  if (!problem.input().dense()) device.poison(inputs_.get(), all_inputs);
  if (!need_restoring()) fill(0);
}

void* Buffers::input(std::int64_t execution) const {
  return static_cast<std::byte*>(inputs_.get()) + execution * pitch_;
}

void* Buffers::output(std::int64_t execution) const { return output_ ? output_.get() : input(execution); }

void Buffers::execute_each(const Operation& operation) const {
  for (std::int64_t execution = 0; execution < executions_; ++execution) operation(input(execution), output(execution));
}

void Buffers::fill(std::int64_t execution) {
  workload_of(problem_.kind).truth.fill_input(problem_, input(execution), device_.queue());
}

void Buffers::restore() {
  if (!need_restoring()) return;
  for (std::int64_t execution = 0; execution < executions_; ++execution) fill(execution);
}

void Buffers::poison_output() {
  // In place, restore() overwrites the result.
  if (output_) device_.poison(output_.get(), output_bytes_);
}

}  // namespace cufft_bench
