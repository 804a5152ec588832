#include "onetrip/fusion/expression.hpp"

#include <numeric>

#include "onetrip/failure.hpp"
#include "onetrip/kernels/evaluate.hpp"

namespace onetrip {

Word Access::bytes() const { return bytes_of_element(element, real); }

PerAxis Access::strides() const {
  PerAxis strides = offset.steps;
  for (const Index& index : indices) {
    for (int axis = 0; axis < all_axes; ++axis) strides[axis] += index.stride * index.position.steps[axis];
  }
  return strides;
}

bool Access::moves_along(int axis) const {
  return offset.steps[axis] != 0 ||
         std::ranges::any_of(indices, [&](const Index& index) { return index.position.steps[axis] != 0; });
}

std::pair<Word, Word> Access::span(const PerAxis& counts) const {
  auto [low, high] = range_of(offset, counts);
  for (const Index& index : indices) (index.stride < 0 ? low : high) += (index.length - 1) * index.stride;
  return {low * bytes(), (high + 1) * bytes()};
}

// Each axis must step past all that the finer ones span, as in every array that was cut from a dense one. Two axes may
// also interleave where their strides never meet, as cuFFT allows.
std::optional<std::string> Access::overlap(const PerAxis& counts) const {
  PerAxis own = counts;
  const PerAxis steps = strides();
  const auto is_crop = [](const Index& index) {
    return index.boundary == ONETRIP_ZERO && std::ranges::count(index.position.steps, 0) == all_axes - 1;
  };
  for (const Index& index : indices) {
    for (int axis = 0; is_crop(index) && axis < all_axes; ++axis) {
      const Word weight = std::abs(index.position.steps[axis]);
      if (weight != 0) own[axis] = std::min(own[axis], ceil_div(index.length, weight));
    }
  }
  std::vector<std::pair<Word, Word>> extents;
  for (const Index& index : indices) {
    if (is_crop(index) || (index.stride == 0 && index.length > 1)) continue;
    // Where it comes to each element once, it takes the place of the axes that only it follows.
    PerAxis followed = own;
    bool alone = true;
    for (int axis = 0; axis < all_axes; ++axis) {
      if (index.position.steps[axis] == 0) followed[axis] = 1;
      alone = alone && (followed[axis] == 1 || steps[axis] == index.stride * index.position.steps[axis]);
    }
    const auto [low, high] = range_of(index.position, followed);
    if (alone && !Access{.offset = index.position}.overlap(followed) &&
        (index.boundary == ONETRIP_ZERO || (index.boundary == ONETRIP_WRAP && high - low < index.period))) {
      for (int axis = 0; axis < all_axes; ++axis) own[axis] /= followed[axis];
      if (index.length > 1) extents.emplace_back(std::abs(index.stride), index.length);
    } else if (index.boundary != ONETRIP_ZERO && index.stride != 0) {
      return "an index may come to an element twice";
    }
  }
  for (int axis = 0; axis < all_axes; ++axis) {
    if (own[axis] > 1) extents.emplace_back(std::abs(steps[axis]), own[axis]);
  }
  std::ranges::sort(extents);
  if (extents.size() == 2 && extents[0].first > 0) {
    const Word common = std::gcd(extents[0].first, extents[1].first);
    if (extents[0].first / common >= extents[1].second || extents[1].first / common >= extents[0].second) return {};
  }
  Word span = 1;
  for (const auto& [stride, count] : extents) {
    if (stride < span)
      return text_of("an axis of ", count, " elements has a stride of ", stride, ", and needs at least ", span);
    span += stride * (count - 1);
  }
  return {};
}

int operand_count(int code) {
  if (code == small_turn) return 1;
  return code == given || code <= ONETRIP_LOAD ? 0 : code < ONETRIP_ADD ? 1 : code < ONETRIP_SELECT ? 2 : 3;
}

Expression loading(const Access& access) {
  return {{.code = ONETRIP_LOAD, .real = access.real, .access = access}, {ONETRIP_TRANSFORM, access.real}};
}

Expression storing(const Access& access) {
  return {{given, access.real}, {.code = ONETRIP_STORE, .real = access.real, .access = access}};
}

Expression starting_from(const Access& access, Expression expression) {
  expression.front() = loading(access).front();
  return expression;
}

Expression ending_in(const Access& access, Expression expression) {
  expression.back().code = ONETRIP_STORE;
  expression.back().access = access;
  return expression;
}

const Access* only_array(const Expression& expression, bool real) {
  if (expression.size() != 2) return nullptr;
  const Node& node = expression[expression.front().code == given ? 1 : 0];
  return (node.code == ONETRIP_LOAD || node.code == ONETRIP_STORE) && node.access.real == real ? &node.access : nullptr;
}

const Access* plain_array(const Expression& expression, bool real) {
  const Access* access = only_array(expression, real);
  return access != nullptr && access->indices.empty() ? access : nullptr;
}

std::vector<Form*> forms_of(Expressions& expressions) {
  std::vector<Form*> forms;
  for (Expression& expression : expressions) {
    for (Node& node : expression) {
      if (node.accesses()) forms.push_back(&node.access.offset);
      for (Index& index : node.access.indices) forms.push_back(&index.position);
    }
  }
  return forms;
}

PerAxis counts_of(const Transform& transform, int part) {
  PerAxis counts;
  counts.fill(1);
  for (int i = 0; i < transform.rank(); ++i) {
    const Axis& axis = transform.axes[i];
    counts[i] = part != part::between                                  ? transform.extent(axis, part == part::after)
                : axis.kind == Kind::real && !transform.whole_spectrum ? axis.length / 2 + 1
                                                                       : axis.length;
  }
  std::ranges::transform(transform.batches, counts.begin() + first_batch, &Axis::length);
  return counts;
}

std::pair<Word, Word> range_of(const Form& form, const PerAxis& counts) {
  std::pair range{form.start, form.start};
  for (int axis = 0; axis < all_axes; ++axis)
    (form.steps[axis] < 0 ? range.first : range.second) += (counts[axis] - 1) * form.steps[axis];
  return range;
}

const Node* leader_of(const Expression& expression, const PerAxis& counts, int part) {
  const Node* leader = nullptr;
  Word most = 0;
  for (const Node& node : expression) {
    if (!(part == part::after ? node.stores() : node.accesses()) || node.access.element == ONETRIP_OFFSET) continue;
    Word bytes = node.access.bytes();
    for (int axis = 0; axis < all_axes; ++axis) bytes *= node.access.moves_along(axis) ? counts[axis] : 1;
    if (bytes > most) most = bytes, leader = &node;
  }
  return leader;
}

void follow_leaders(Transform& transform, const Expressions& expressions) {
  for (int part = 0; part < part::count; ++part) {
    const Node* leader = leader_of(expressions[part], counts_of(transform, part), part);
    PerAxis strides = leader != nullptr ? leader->access.strides() : PerAxis{};
    if (leader != nullptr && leader->access.filled_stride != 0) strides[0] = leader->access.filled_stride;
    const auto stride = std::array{&Axis::input_stride, &Axis::filter_stride, &Axis::output_stride}.at(part);
    for (int i = 0; i < transform.rank(); ++i) transform.axes[i].*stride = strides[i];
    for (int i = 0; i < std::ssize(transform.batches); ++i) transform.batches[i].*stride = strides[first_batch + i];
  }
}

}  // namespace onetrip
