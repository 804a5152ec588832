#include "measure/buffers.hpp"

#include "fftmath/bits.hpp"

namespace cufft_bench {

Buffers::Buffers(Device& device, const Problem& problem, std::int64_t executions)
    : device_(device),
      problem_(problem),
      executions_(executions),
      pitch_(problem.in_place() ? ceil_div(problem.input_bytes(), buffer_alignment) * buffer_alignment : 0),
      input_(problem.in_place() ? no_memory() : device.allocate(problem.input_bytes())),
      output_(device.allocate(pitch_ * (executions - 1) + problem.input_bytes())) {
  if (input_) device.fill_input(input_.get(), problem);
}

const void* Buffers::input(std::int64_t execution) const { return input_ ? input_.get() : output(execution); }

void* Buffers::output(std::int64_t execution) const {
  return static_cast<std::byte*>(output_.get()) + execution * pitch_;
}

void Buffers::execute_each(const Operation& operation) const {
  for (std::int64_t execution = 0; execution < executions_; ++execution) operation(input(execution), output(execution));
}

void Buffers::restore() {
  if (!need_restoring()) return;
  for (std::int64_t execution = 0; execution < executions_; ++execution) {
    device_.fill_input(output(execution), problem_);
  }
}

void Buffers::poison_output() {
  // In place, restore() overwrites the result.
  if (!problem_.in_place()) device_.poison(output_.get(), problem_.input_bytes());
}

}  // namespace cufft_bench
