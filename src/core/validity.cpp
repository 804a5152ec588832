#include "core/validity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "core/errors.hpp"
#include "core/parse.hpp"

namespace cufft_bench {
namespace {

using Complaint = std::optional<std::string>;

// In floating point, since it guards the arithmetic in integers.
Complaint too_large(const Problem& problem, const SideLayout& side) {
  const Shape& shape = problem.shape;
  const auto batch = static_cast<double>(problem.batch);
  const double pitch =
      static_cast<double>(std::max(shape.width(), side.pitch)) + (side.form == SideLayout::Form::pitched ? 256 : 0);
  const double signal = pitch * std::max(shape.height(), side.height) * shape.axes[0];
  const double span = std::max(signal * batch, signal * side.stride + batch * side.distance);
  if (span * bytes_per_point(problem.precision) <= max_input_bytes) return std::nullopt;
  return fmt::format("size {} at batch {} is past the limit of {} for one case; lower the size or batch",
                     to_string(shape), problem.batch, format_bytes(max_input_bytes));
}

Complaint too_tight(const Problem& problem, const Array& array) {
  if (array.pitch >= array.width && array.plane_gap >= 0) return std::nullopt;
  return fmt::format("the layout {} is too small for size {}, which needs {}", to_string(problem.layout),
                     to_string(problem.shape),
                     array.plane_gap < 0 ? fmt::format("height{}", array.height) : fmt::format("pitch{}", array.width));
}

Complaint overlapping(const Problem& problem) {
  // In place, one layout is that of the complex side.
  const bool padded = problem.kind == Kind::c2r && problem.in_place() && !problem.layout.output;
  const Array array = padded ? problem.input() : problem.output();
  if (!signals_overlap(array)) return std::nullopt;
  const bool input_alone_may =
      (problem.kind == Kind::c2c || has_walls(problem.kind)) && !problem.in_place() && !problem.layout.output;
  const std::string layout = to_string(problem.layout);
  return fmt::format("in the layout {}, signals of size {} overlap at batch {}; dist{} would part them{}", layout,
                     to_string(problem.shape), problem.batch, array.offset(0, array.rows, 0),
                     input_alone_may ? fmt::format(", and {}_to_contiguous lets only the input overlap", layout) : "");
}

Complaint complaint_about(const Problem& problem) {
  if (auto complaint = too_large(problem, problem.layout)) return complaint;
  if (auto complaint = too_large(problem, problem.layout.output.value_or(problem.layout))) return complaint;
  if (auto complaint = too_tight(problem, problem.input())) return complaint;
  if (auto complaint = too_tight(problem, problem.output())) return complaint;
  return overlapping(problem);
}

}  // namespace

bool is_valid(const Problem& problem) { return !complaint_about(problem); }

void require_valid(const Problem& problem) {
  if (const Complaint complaint = complaint_about(problem)) throw UsageError(*complaint);
}

}  // namespace cufft_bench
