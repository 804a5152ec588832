#include "verify/verify.hpp"

#include <fmt/format.h>

#include <cmath>

#include "verify/gather.hpp"

namespace cufft_bench {
namespace {

// The checksum is one draw from the rounding noise, and the worst of a billion signals must still pass.
constexpr double checksum_margin = 3;

double relative_error(const std::vector<Complex<double>>& actual, const std::vector<Complex<long double>>& expected) {
  long double error = 0;
  long double energy = 0;
  for (std::size_t point = 0; point < actual.size(); ++point) {
    error += squared_modulus(complex_cast<long double>(actual[point]) - expected[point]);
    energy += squared_modulus(expected[point]);
  }
  return static_cast<double>(std::sqrt(error / energy));
}

}  // namespace

double error_tolerance(const Problem& problem) {
  const double stages = std::log2(static_cast<double>(problem.length()));
  // The bound on the worst case would pass almost anything with 8 bits. Rounding errors add up like noise.
  if (problem.precision == Precision::bf16) return 0x1p-7 * (2 + std::sqrt(stages));
  const double epsilon = problem.precision == Precision::f16   ? 0x1p-10
                         : problem.precision == Precision::f32 ? 0x1p-23
                                                               : 0x1p-52;
  return epsilon * (4 + 2 * stages);
}

double verify(const Truth& truth, const Problem& problem, const Reference& reference, const void* output, Queue queue) {
  const double tolerance = truth.tolerance(problem);
  const double error = relative_error(gather(problem, output, reference.indices, queue), reference.values);
  if (!std::isfinite(error)) throw WrongOutput("the output holds NaN or infinity, or was not written");
  if (error > tolerance) {
    throw WrongOutput(fmt::format("the relative error is {:.2g}, above the tolerance of {:.2g}", error, tolerance));
  }
  if (const auto signal = truth.find_bad_signal(problem, output, checksum_margin * tolerance, queue)) {
    throw WrongOutput(fmt::format("signal {} of the batch fails its checksum", *signal));
  }
  return error;
}

}  // namespace cufft_bench
