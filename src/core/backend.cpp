#include "core/backend.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "core/axes.hpp"
#include "core/errors.hpp"

namespace cufft_bench {
namespace {

std::optional<std::string> broken_rule(const Backend& backend, const Problem& problem) {
  if (std::ranges::count(backend.families, problem.family()) == 0) {
    return fmt::format("{} has only {}", backend.name, fmt::join(backend.families, ", "));
  }
  const bool has_that_half = problem.precision == Precision::f16 ? backend.has_half_precision : backend.has_bfloat16;
  if (is_half(problem.precision) && !(has_that_half && is_transform(problem.kind))) {
    return fmt::format("{} has no {} for {}", backend.name, word(problem.precision), problem.family());
  }
  if (!backend.has_any_strides) {
    if (!problem.transforms_every_axis()) return fmt::format("{} transforms every axis", backend.name);
    if (problem.layout != Layout{} && !backend.has_layouts) {
      return fmt::format("{} has only the contiguous layout", backend.name);
    }
    if (!problem.layout.is_simple() || (is_transform(problem.kind) && problem.input_overlaps())) {
      return fmt::format("{} has only one stride and distance for both sides", backend.name);
    }
  }
  if (problem.kind == Kind::dct1 &&
      std::ranges::any_of(transformed_axes(problem), [](const Axis& axis) { return axis.length == 1; }))
    return "DCT1 needs 2 points along each axis";
  if (problem.in_place() && problem.layout.output) return "in place, both sides need the same layout";
  if (problem.half_spectrum() && problem.in_place() && transformed_axes(problem).back().input_stride != 1) {
    return "a real transform in place needs a stride of 1";
  }
  if (problem.kind == Kind::c2r && problem.input_overlaps())
    return "C2R may overwrite its input, which must not overlap";
  return std::nullopt;
}

}  // namespace

std::vector<std::string> library_families(bool with_walls) {
  std::vector<std::string> names;
  for (const auto& [kind, rank] : all_families()) {
    if (facts_of(kind).from_transforms || (with_walls && has_walls(kind))) names.push_back(family_name(kind, rank));
  }
  return names;
}

std::string joined_routes(std::initializer_list<const Plan*> parts) {
  std::vector<std::string> routes;
  for (const Plan* part : parts) routes.push_back(part->route());
  std::erase(routes, "");
  return fmt::format("{}", fmt::join(routes, " + "));
}

bool is_offered(const Backend& backend, const Problem& problem) { return !broken_rule(backend, problem); }

void require_offered(const Backend& backend, const Problem& problem) {
  if (const auto rule = broken_rule(backend, problem)) throw Unsupported(*rule);
}

void require_powers_of_two(const Shape& shape, std::string_view context) {
  const auto allowed = [](std::uint64_t length) { return length >= 2 && std::has_single_bit(length); };
  if (!std::all_of(shape.axes.end() - shape.rank, shape.axes.end(), allowed)) {
    throw Unsupported(
        fmt::format("{}{} length must be a power of two, from 2 up", context, shape.rank == 1 ? "the" : "each"));
  }
}

}  // namespace cufft_bench
