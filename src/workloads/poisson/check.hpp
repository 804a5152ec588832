// The known solution as a case's input and output.
#pragma once

#include "verify/direct_check.hpp"
#include "workloads/poisson/known_solution.hpp"

namespace cufft_bench {

class SolvedPoisson {
 public:
  explicit SolvedPoisson(const Problem& problem)
      : grid_(problem.shape), array_(problem.input()), solution_(problem.shape) {}

  [[nodiscard]] std::int64_t elements() const { return array_.elements(); }

  HOST_DEVICE void fill(void* data, std::int64_t number) const {
    const Position point = grid_.position(number);
    store_element(array_, data, number, {solution_.f(point[0], point[1], point[2]), 0});
  }

  template <class Wide>
  [[nodiscard]] HOST_DEVICE Complex<Wide> at(std::int64_t signal, const Position& position) const {
    return {solution_.u(signal, position[1], position[2]), 0};
  }

 private:
  Shape grid_;
  Array array_;
  KnownSolution solution_;
};

}  // namespace cufft_bench
