#include "apply/scaling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/errors.hpp"

namespace cufft_bench {
namespace {

double largest(std::span<const double> values) {
  return std::abs(std::ranges::max(values, {}, [](double value) { return std::abs(value); }));
}

}  // namespace

int scale_to_one(std::span<double> values) {
  int exponent = 0;
  std::frexp(largest(values), &exponent);
  for (double& value : values) value = std::ldexp(value, -exponent);
  return exponent;
}

void scale_back(std::span<double> values, int exponent, Precision precision, std::string_view place) {
  if (largest(values) == 0) return;
  for (double& value : values) value = std::ldexp(value, exponent);
  const bool is_single = precision == Precision::f32;
  const char* other_way = is_single ? ", or use --precision=f64" : "";
  const double size = largest(values);
  if (size > (is_single ? FLT_MAX : DBL_MAX)) {
    throw std::runtime_error(
        fmt::format("the result overflows {}; scale the input down{}", word(precision), other_way));
  }
  if (size < (is_single ? FLT_MIN : DBL_MIN)) {
    throw UsageError(fmt::format("{}: the values from here on give a result too small for {}; scale them up{}", place,
                                 word(precision), other_way));
  }
}

}  // namespace cufft_bench
