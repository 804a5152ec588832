// Lays out what links hand on through the workspace: whole arrays, and partial sums.
#pragma once

#include <numeric>
#include <ranges>
#include <utility>

#include "onetrip/fusion/tables.hpp"
#include "onetrip/planner/pass_shape.hpp"
#include "onetrip/planner/shares.hpp"

namespace onetrip {

class Scratch {
 public:
  explicit Scratch(const Transform& transform)
      : native(transform.precision == Precision::f64 ? ONETRIP_FLOAT64 : ONETRIP_FLOAT32), transform_(transform) {}

  // The axes as the job's input or output has them, the outermost first. Those that `outer` names come before all.
  template <class Outer>
  [[nodiscard]] Numbering in_order(const PerAxis& counts, bool output, const Outer& outer) const {
    Numbering axes;
    for (int axis = first_batch; axis < all_axes + first_batch; ++axis) {
      if (counts[axis % all_axes] > 1) axes.emplace_back(axis % all_axes, counts[axis % all_axes]);
    }
    std::ranges::stable_sort(axes, std::greater{}, [&](const auto& own) {
      const Axis& axis =
          own.first < first_batch ? transform_.axes[own.first] : transform_.batches[own.first - first_batch];
      const Word stride = std::abs(output ? axis.output_stride : axis.input_stride);
      return outer(own.first) ? std::pair(2, Word{0}) : std::pair(stride == 0 ? 1 : 0, stride);
    });
    return axes;
  }

  [[nodiscard]] Numbering in_order(const PerAxis& counts, bool output) const {
    return in_order(counts, output, [](int /*axis*/) { return false; });
  }

  static Word product(const Numbering& axes) {
    return std::transform_reduce(axes.begin(), axes.end(), Word{1}, std::multiplies{},
                                 [](auto own) { return own.second; });
  }

  [[nodiscard]] Access dense(const Numbering& axes, bool real) const {
    Access access{.element = native, .real = real};
    Word stride = 1;
    for (const auto& [axis, count] : std::views::reverse(axes))
      access.offset.steps[axis] = std::exchange(stride, stride * count);
    return access;
  }

  void allocate(Access& access, Word elements) {
    access.offset.start = used_bytes / access.bytes();
    used_bytes += round_up(elements * access.bytes(), workspace_alignment);
  }

  Access array(const PerAxis& counts, bool real, bool output) {
    const Numbering axes = in_order(counts, output);
    Access access = dense(axes, real);
    allocate(access, product(axes));
    return access;
  }

  // The axes of a sum's terms. Those that it sums over come first.
  [[nodiscard]] Numbering terms_of(const Access& target, const PerAxis& counts) const {
    return in_order(counts, true, [&](int axis) { return axis >= first_batch && !target.moves_along(axis); });
  }

  static Word count_of_terms(const Access& target, const PerAxis& counts) {
    Word terms = 1;
    for (int axis = first_batch; axis < all_axes; ++axis) terms *= target.moves_along(axis) ? 1 : counts[axis];
    return terms;
  }

  // It has room for every term, until it is allocated.
  [[nodiscard]] Access partial_sums(const Access& target, const Numbering& axes) const {
    Access partial = dense(axes, target.real);
    for (Index index : target.indices) {
      index.stride = 0;
      if (index.ends_early()) partial.indices.push_back(index);
    }
    return partial;
  }

  // The axes of so many partial sums of each result.
  static Numbering with_terms(Numbering axes, const Access& target, Word terms) {
    const auto kept = std::ranges::find_if(
        axes, [&](const auto& own) { return own.first < first_batch || target.moves_along(own.first); });
    axes.erase(axes.begin(), kept - 1);
    axes.front().second = terms;
    return axes;
  }

  onetrip_element native;
  Word used_bytes = 0;

 private:
  const Transform& transform_;
};

}  // namespace onetrip
