#include "core/backend.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "core/errors.hpp"

namespace cufft_bench {

std::vector<std::string> library_families() {
  return {"C2C", "C2C_2D", "C2C_3D", "R2C",      "R2C_2D",   "R2C_3D",
          "C2R", "C2R_2D", "C2R_3D", "Convolve", "Filter2D", "Poisson2D"};
}

void require_offered(const Backend& backend, const Problem& problem) {
  if (std::ranges::count(backend.families, problem.family()) == 0) {
    throw Unsupported(fmt::format("{} has only {}", backend.name, fmt::join(backend.families, ", ")));
  }
  if (problem.precision == Precision::f16 && !(backend.has_half_precision && is_transform(problem.kind))) {
    throw Unsupported(fmt::format("{} has no f16 for {}", backend.name, problem.family()));
  }
  if (problem.layout != Layout{} && !backend.has_layouts) {
    throw Unsupported(fmt::format("{} has only the contiguous layout", backend.name));
  }
  if (problem.half_spectrum() && problem.in_place() && problem.input().stride != 1) {
    throw Unsupported("a real transform in place needs a stride of 1");
  }
}

void require_powers_of_two(const Shape& shape, std::string_view context) {
  const auto allowed = [](std::uint64_t length) { return length >= 2 && std::has_single_bit(length); };
  if (!std::all_of(shape.axes.end() - shape.rank, shape.axes.end(), allowed)) {
    throw Unsupported(
        fmt::format("{}{} length must be a power of two, from 2 up", context, shape.rank == 1 ? "the" : "each"));
  }
}

}  // namespace cufft_bench
