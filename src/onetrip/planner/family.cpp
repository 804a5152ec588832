#include "onetrip/planner/family.hpp"

namespace onetrip {
namespace {

// The side's dense distance between signals.
Word dense_stride(const Transform& inner, bool output) {
  if (const Word row = inner.expressions[part::before].row; row > 0 && !output && inner.batches.empty()) return row;
  Word span = 1;
  for (const auto* axes : {&inner.axes, &inner.batches}) {
    for (const Axis& axis : *axes)
      span = std::max(span, inner.extent(axis, output) * std::abs(output ? axis.output_stride : axis.input_stride));
  }
  return span;
}

Axis dense_signals(const Transform& inner, Word count) {
  Axis signals{count, dense_stride(inner, false), dense_stride(inner, true)};
  if (!inner.in_place || !inner.halves()) return signals;
  return inner.real_input() ? Axis{count, 2 * signals.output_stride, signals.output_stride}
                            : Axis{count, signals.input_stride, 2 * signals.input_stride};
}

bool lies_outside(const Axis& batch, const Transform& transform) {
  return std::ranges::all_of(transform.axes, [&](const Axis& axis) {
    return std::abs(batch.output_stride) > std::abs(axis.output_stride) &&
           (batch.input_stride == 0 || std::abs(batch.input_stride) > std::abs(axis.input_stride));
  });
}

}  // namespace

Numbered numbered(const Transform& transform) {
  if (transform.numbers_signals) return {transform};
  const auto inner =
      std::ranges::find_if_not(transform.batches, [&](const Axis& axis) { return lies_outside(axis, transform); });
  const std::vector<Axis> outer(transform.batches.begin(), inner);
  if (outer.empty()) return {transform};

  Numbered result{transform};
  std::vector<Axis>& batches = result.transform.batches;
  batches.assign(inner, transform.batches.end());
  const Axis signals = dense_signals(result.transform, Transform::product(outer));
  batches.insert(batches.begin(), signals);
  result.transform.numbers_signals = true;
  // Short signals that are padded lie as closely as frames, but share nothing.
  const bool padded = transform.expressions[part::before].halvings > 0;
  if (const Word hop = outer.back().input_stride; transform.rank() == 1 && batches.size() == 1 && hop > 0 && !padded)
    result.transform.overlap = 3 * hop <= signals.input_stride ? 4 : 2 * hop <= signals.input_stride ? 2 : 1;

  const std::array strides{&Axis::input_stride, &Axis::output_stride};
  const std::array bytes{transform.input_element_bytes(), transform.output_element_bytes()};
  const std::size_t terms = transform.batches.size();
  for (int array = 0; array < caller::count; ++array) {
    Word expected = signals.*strides.at(array);
    for (std::size_t term = 0; term < terms; ++term) {
      const Axis& axis = transform.batches[terms - 1 - term];
      result.scatter.reciprocals[term] = ~std::uint64_t{0} / axis.length + 1;
      if (term + outer.size() < terms) continue;
      const Word stride = axis.*strides.at(array);
      result.scatter.bytes[array][term] = (stride - expected) * bytes.at(array);
      if (stride != expected) result.transform.scatter_terms.at(array) = static_cast<Word>(terms);
      expected = stride * axis.length;
    }
  }
  return result.transform.scattered() && transform.batch() > most_counted_signals ? Numbered{transform} : result;
}

Transform representative(const Transform& transform, const Card& card) {
  Transform member = numbered(transform).transform;
  member.kept_signals = 0;
  if (!member.numbers_signals) return member;

  Word& signals = member.batches.front().length;
  const Word signal_bytes = member.bins() / signals * member.point_bytes();
  const Word bytes = signals * signal_bytes;
  // Data that leaves SMs idle, that stays in L2, that nearly does, and that streams through DRAM.
  const Word l2 = card.l2_bytes;
  const Word typical = bytes < l2 / 32                       ? l2 / 64
                       : bytes < bytes_that_stay_in_l2(card) ? l2 / 6
                       : bytes < 2 * l2                      ? l2
                                                             : 10 * l2;
  signals = std::max<Word>(typical / signal_bytes, 2);
  return member;
}

}  // namespace onetrip
