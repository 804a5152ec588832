#include "core/problem.hpp"

#include <fmt/format.h>

#include <cmath>

namespace cufft_bench {

double Problem::flops() const { return 5.0 * static_cast<double>(points()) * std::log2(static_cast<double>(length)); }

std::string case_name(const Problem& problem, std::string_view backend) {
  return fmt::format("C2C/{}/batch:{}/{}/{}/{}/{}", problem.length, problem.batch, word(problem.precision),
                     word(problem.direction), word(problem.placement), backend);
}

}  // namespace cufft_bench
