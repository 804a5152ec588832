#include "core/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "core/errors.hpp"
#include "core/parse.hpp"
#include "core/sizes.hpp"

namespace cufft_bench {
namespace {

std::vector<Shape> sizes_for(const Sweep& sweep, FamilyChoice family) {
  std::vector<Shape> defaults = default_sizes(family.kind, std::max(family.rank, 1));
  if (sweep.sizes.empty()) return defaults;
  std::vector<Shape> sizes = sweep.sizes;
  std::erase_if(sizes, [&](const Shape& shape) { return family.rank != 0 && shape.rank != family.rank; });
  if (sizes.empty()) {
    throw UsageError(fmt::format("{} needs a size in {}-D, such as --sizes={}", family_name(family.kind, family.rank),
                                 family.rank, to_string(defaults.front())));
  }
  return sizes;
}

// In floating point, since it guards the arithmetic in integers.
void require_within_limit(const Problem& problem) {
  const auto length = static_cast<double>(problem.length());
  const auto batch = static_cast<double>(problem.batch);
  const double pitched = problem.layout.form == Layout::Form::pitched ? 256.0 * problem.shape.rows() : 0;
  const double strided = length * problem.layout.stride + batch * problem.layout.distance;
  if (std::max((length + pitched) * batch, strided) * bytes_per_point(problem.precision) > max_input_bytes) {
    throw UsageError(fmt::format("size {} at batch {} is past the limit of {} for one case; lower the size or batch",
                                 to_string(problem.shape), problem.batch, format_bytes(max_input_bytes)));
  }
}

void require_apart(const Problem& problem) {
  if (problem.layout.form != Layout::Form::strided) return;
  // In place, the layout is that of the complex side.
  for (const Array& array : {problem.input(), problem.output()}) {
    if ((array.real && problem.in_place()) || !signals_overlap(array)) continue;
    throw UsageError(fmt::format("in the layout {}, signals of size {} overlap at batch {}; dist{} would part them",
                                 to_string(problem.layout), to_string(problem.shape), problem.batch,
                                 problem.length() * array.stride));
  }
}

std::vector<std::int64_t> batches_for(const Sweep& sweep, const Problem& single) {
  if (!sweep.batches.empty()) return sweep.batches;
  require_within_limit(single);
  const auto fitting = sweep.bytes.value_or(sweep.default_bytes) / static_cast<std::int64_t>(single.input_bytes());
  const std::int64_t largest = std::max<std::int64_t>(fitting, 1);
  std::vector<std::int64_t> batches;
  if (!sweep.bytes) {
    for (const std::int64_t batch : {1, 16, 256, 4096}) {
      if (batch < largest) batches.push_back(batch);
    }
  }
  batches.push_back(largest);
  return batches;
}

// A real transform has one direction, and a workload one placement and layout too.
std::vector<Problem> variants_of(const Sweep& sweep, Problem problem) {
  if (!is_transform(problem.kind)) return {problem};
  const Direction own = problem.kind == Kind::c2r ? Direction::inverse : Direction::forward;
  std::vector<Problem> problems;
  for (const Layout& layout : sweep.layouts) {
    for (const Direction direction : problem.kind == Kind::c2c ? sweep.directions : std::vector{own}) {
      for (const Placement placement : sweep.placements) {
        problem.layout = layout;
        problem.direction = direction;
        problem.placement = placement;
        problems.push_back(problem);
      }
    }
  }
  return problems;
}

void add_cases(const Sweep& sweep, const Problem& problem, std::vector<Case>& cases) {
  require_within_limit(problem);
  require_apart(problem);
  for (const BackendChoice& backend : sweep.backends) {
    if (backend.only_families.empty() || std::ranges::count(backend.only_families, problem.family()) > 0) {
      cases.push_back({problem, backend.name});
    }
  }
  if (cases.size() > max_cases) {
    throw UsageError(fmt::format("the sweep has more than {} cases; shorten --sizes or --batches", max_cases));
  }
}

}  // namespace

std::vector<FamilyChoice> parse_families(std::string_view text) {
  std::vector<FamilyChoice> all;
  for (const Kind kind : {Kind::c2c, Kind::r2c, Kind::c2r}) all.insert(all.end(), {{kind, 0}, {kind, 2}, {kind, 3}});
  all.insert(all.end(), {{Kind::convolve, 1}, {Kind::filter, 2}, {Kind::poisson, 2}, {Kind::shift, 2}});
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const FamilyChoice& family : all) names.push_back(family_name(family.kind, family.rank));

  std::vector<FamilyChoice> chosen;
  for (const std::size_t index : parse_choices(text, std::vector<std::string_view>(names.begin(), names.end()))) {
    chosen.push_back(all[index]);
  }
  return chosen;
}

std::vector<Case> expand(const Sweep& sweep) {
  std::vector<Case> cases;
  // C2C and C2C_2D can both select a size.
  std::unordered_set<std::string> seen;
  for (const FamilyChoice& family : sweep.families) {
    std::vector<Shape> sizes = sizes_for(sweep, family);
    std::erase_if(sizes, [&](const Shape& shape) {
      return !seen.insert(fmt::format("{}/{}", word(family.kind), to_string(shape))).second;
    });
    for (const Precision precision : sweep.precisions) {
      for (const Shape& shape : sizes) {
        Problem problem{.shape = shape, .precision = precision, .kind = family.kind};
        for (const std::int64_t batch : batches_for(sweep, problem)) {
          problem.batch = batch;
          for (const Problem& variant : variants_of(sweep, problem)) add_cases(sweep, variant, cases);
        }
      }
    }
  }
  return cases;
}

}  // namespace cufft_bench
