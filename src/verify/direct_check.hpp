// The check and the reference of a workload whose every output point has a cheap formula.
// A Formula is made from the problem, and has at<Wide>(signal, position).
#pragma once

#include "verify/checksum.hpp"
#include "verify/reference.hpp"

namespace cufft_bench {

template <class Formula>
class DirectCheck {
 public:
  struct Weights {};

  // `tolerance` bounds each signal's relative L2 error.
  DirectCheck(const Problem& problem, double tolerance) : formula_(problem), bound_(tolerance * tolerance) {}

  [[nodiscard]] HOST_DEVICE Weights weights(const Position& /*at*/) const { return {}; }

  [[nodiscard]] HOST_DEVICE CheckSums term(Weights /*none*/, const Output& output, std::int64_t signal,
                                           const Position& at) const {
    const Complex<double> value = formula_.template at<double>(signal, at);
    return {{squared_modulus(output.at(signal, at) - value), 0}, squared_modulus(value)};
  }

  // False for NaN.
  [[nodiscard]] HOST_DEVICE bool passes(const CheckSums& sums) const {
    return sums.mismatch.re <= bound_ * sums.energy;
  }

 private:
  Formula formula_;
  double bound_;
};

// Only for a .cpp file, since a card has no long double.
template <class Formula>
Reference reference_from(const Problem& problem) {
  const Formula formula(problem);
  Reference reference;
  for (const std::int64_t signal : sampled_signals(problem)) {
    reference.add_signal(problem, signal, [&](std::int64_t point) {
      return formula.template at<long double>(signal, problem.shape.position(point));
    });
  }
  return reference;
}

}  // namespace cufft_bench
