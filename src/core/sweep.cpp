#include "core/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "core/canonical.hpp"
#include "core/errors.hpp"
#include "core/parse.hpp"
#include "core/validity.hpp"

namespace cufft_bench {
namespace {

template <class Value>
std::vector<Value> or_else(const std::vector<Value>& values, const Value& fallback) {
  return values.empty() ? std::vector{fallback} : values;
}

class Expansion {
 public:
  explicit Expansion(const Sweep& sweep) : sweep_(sweep) {}

  void add_listed(const Problem& listed) {
    for (const FamilyChoice& family : or_else(sweep_.families, {listed.kind})) {
      if (!suits(family, listed)) continue;
      for (const Precision precision : or_else(sweep_.precisions, listed.precision)) {
        add_batches(listed, family.kind, precision, listed.batch);
      }
    }
  }

  void add_family(const FamilyChoice& family) {
    const std::vector<Shape> sizes = sizes_for(family);
    for (const Precision precision : or_else(sweep_.precisions, Precision::f32)) {
      for (const Shape& shape : sizes) add_batches({shape}, family.kind, precision, std::nullopt);
    }
  }

  std::vector<Case> cases;

 private:
  [[nodiscard]] bool chooses_axes(Kind kind) const { return !sweep_.axes.empty() && is_transform(kind); }

  [[nodiscard]] bool suits(const FamilyChoice& family, const Problem& problem) const {
    const int rank = chooses_axes(family.kind) ? static_cast<int>(sweep_.axes.size()) : problem.signal_shape().rank;
    return family.rank == 0 || family.rank == rank;
  }

  [[nodiscard]] std::vector<Shape> sizes_for(const FamilyChoice& family) const {
    const int rank = chooses_axes(family.kind) ? std::ranges::max(sweep_.axes) + 1 : std::max(family.rank, 1);
    std::vector<Shape> sizes = sweep_.sizes.empty() ? sweep_.default_sizes(family.kind, rank) : sweep_.sizes;
    std::erase_if(sizes, [&](const Shape& shape) { return !suits(family, {shape}); });
    if (!sizes.empty()) return sizes;
    const std::string name = family_name(family.kind, family.rank);
    if (chooses_axes(family.kind)) throw UsageError(fmt::format("{} needs {} axes in --axes", name, family.rank));
    throw UsageError(fmt::format("{} needs a size in {}-D, such as --sizes={}", name, family.rank,
                                 to_string(sweep_.default_sizes(family.kind, rank).front())));
  }

  [[nodiscard]] std::vector<std::int64_t> batches_for(Problem single, std::optional<std::int64_t> listed) const {
    if (!sweep_.batches.empty()) return sweep_.batches;
    if (listed && !sweep_.bytes) return {*listed};
    single.batch = 1;
    single.layout = {};
    require_valid(single);
    const auto first = static_cast<std::int64_t>(single.input_bytes());
    // A spectrogram's second frame adds less than its first.
    single.batch = 2;
    const auto each_other = static_cast<std::int64_t>(single.input_bytes()) - first;
    const auto fitting = 1 + (sweep_.bytes.value_or(sweep_.default_bytes) - first) / each_other;
    const std::int64_t largest = std::max<std::int64_t>(fitting, 1);
    std::vector<std::int64_t> batches;
    if (!sweep_.bytes) {
      for (const std::int64_t batch : {1, 16, 256, 4096}) {
        if (batch < largest) batches.push_back(batch);
      }
    }
    batches.push_back(largest);
    return batches;
  }

  void add_batches(Problem problem, Kind kind, Precision precision, std::optional<std::int64_t> listed_batch) {
    problem.kind = kind;
    problem.precision = precision;
    if (chooses_axes(kind)) problem.transform_only(sweep_.axes);
    for (const std::int64_t batch : batches_for(problem, listed_batch)) {
      problem.batch = batch;
      add_variants(problem);
    }
  }

  // A real transform has one direction, and a workload one placement and layout too.
  void add_variants(const Problem& base) {
    if (!is_transform(base.kind)) {
      return add({.shape = base.shape, .batch = base.batch, .precision = base.precision, .kind = base.kind});
    }
    const std::vector<Direction> directions =
        base.kind == Kind::c2c ? or_else(sweep_.directions, base.direction) : std::vector{own_direction(base.kind)};
    for (const Layout& layout : or_else(sweep_.layouts, base.layout)) {
      for (const Direction direction : directions) {
        for (const Placement placement : or_else(sweep_.placements, base.placement)) {
          add({base.shape, base.batch, base.precision, direction, placement, base.kind, layout, base.untransformed});
        }
      }
    }
  }

  void add(const Problem& spelled) {
    const Problem problem = as_named(spelled);
    if (!seen_.insert(problem_name(problem)).second) return;
    for (const BackendChoice& backend : sweep_.backends) {
      if (backend.only_families.empty() || std::ranges::count(backend.only_families, problem.family()) > 0) {
        cases.push_back({problem, backend.name});
      }
    }
    if (cases.size() > max_cases) {
      throw UsageError(
          fmt::format("the sweep has more than {} cases; shorten --sizes, --batches or --cases", max_cases));
    }
  }

  const Sweep& sweep_;
  std::unordered_set<std::string> seen_;
};

}  // namespace

std::vector<FamilyChoice> parse_families(std::string_view text) {
  const std::vector<FamilyChoice> all = all_families();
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
  Expansion expansion(sweep);
  for (const Problem& listed : sweep.listed) expansion.add_listed(listed);
  if (sweep.listed.empty() || !sweep.sizes.empty()) {
    for (const FamilyChoice& family : or_else(sweep.families, {})) expansion.add_family(family);
  }
  if (expansion.cases.empty()) throw UsageError("these flags leave no case; check --families and --backends");
  return std::move(expansion.cases);
}

}  // namespace cufft_bench
