// Poisson2D: -(u_xx + u_yy) = f on the unit square with u = 0 on the border, by the five-point stencil.
// The grids of f and u are real and include the border, where f is ignored.
#pragma once

#include <cmath>
#include <numbers>

#include "core/backend.hpp"

namespace cufft_bench {

// Of minus the second difference on `intervals` intervals, for the sine with `mode` half waves.
inline double stencil_eigenvalue(std::int64_t mode, std::int64_t intervals) {
  const auto count = static_cast<double>(intervals);
  return std::pow(2 * count * std::sin(std::numbers::pi * static_cast<double>(mode) / (2 * count)), 2);
}

std::unique_ptr<Plan> plan_poisson(const Backend& backend, const Problem& problem);

// The R2C and the C2R that it runs. None for a grid with no inside.
std::vector<Problem> poisson_transforms(const Problem& problem);

// In their place, for a back end that fuses: sine transforms of the inside, the division, and the way back.
std::vector<Fusion> poisson_fusions(const Problem& problem);

}  // namespace cufft_bench
