#include "measure/verify.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

namespace cufft_bench {
namespace {

// The checksum is one draw from the rounding noise, and the worst of a billion signals must still pass.
constexpr double checksum_margin = 3;

template <class Real>
double relative_error(Device& device, std::span<const Comb> reference, const Complex<Real>* output) {
  long double error = 0;
  long double energy = 0;
  std::vector<Complex<Real>> actual;
  for (const Comb& comb : reference) {
    actual.resize(comb.values.size());
    device.download(actual.data(), output + comb.first, sizeof *output, comb.stride * sizeof *output, actual.size());
    for (std::size_t tooth = 0; tooth < actual.size(); ++tooth) {
      error += squared_modulus(complex_cast<long double>(actual[tooth]) - comb.values[tooth]);
      energy += squared_modulus(comb.values[tooth]);
    }
  }
  return static_cast<double>(std::sqrt(error / energy));
}

}  // namespace

double error_tolerance(const Problem& problem) {
  const double epsilon = with_real_type(
      problem.precision, []<class Real>(Real) -> double { return std::numeric_limits<Real>::epsilon(); });
  return epsilon * (4 + 2 * std::log2(static_cast<double>(problem.length)));
}

double verify(Device& device, const Problem& problem, std::span<const Comb> reference, const void* output) {
  const double tolerance = error_tolerance(problem);
  const double error = with_real_type(problem.precision, [&]<class Real>(Real) {
    return relative_error(device, reference, static_cast<const Complex<Real>*>(output));
  });
  if (!std::isfinite(error)) throw WrongOutput("the output holds NaN or infinity, or was not written");
  if (error > tolerance) {
    throw WrongOutput(fmt::format("the relative error is {:.2g}, above the tolerance of {:.2g}", error, tolerance));
  }
  if (const auto signal = device.find_bad_signal(output, problem, Checksum(problem, checksum_margin * tolerance))) {
    throw WrongOutput(fmt::format("signal {} of the batch fails its checksum", *signal));
  }
  return error;
}

}  // namespace cufft_bench
