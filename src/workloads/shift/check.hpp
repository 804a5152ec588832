// The shift by its definition.
#pragma once

#include "verify/direct_check.hpp"

namespace cufft_bench {

class ShiftedInput {
 public:
  explicit ShiftedInput(const Problem& problem) : input_(problem), shape_(problem.shape) {}

  template <class Wide>
  [[nodiscard]] HOST_DEVICE Complex<Wide> at(std::int64_t signal, const Position& position) const {
    const auto before = [&](int axis) { return (position[axis] == 0 ? shape_.axes[axis] : position[axis]) - 1; };
    return complex_cast<Wide>(input_.at(signal, {0, before(1), before(2)}));
  }

 private:
  Input input_;
  Shape shape_;
};

}  // namespace cufft_bench
