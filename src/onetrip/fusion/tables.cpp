#include "onetrip/fusion/tables.hpp"

#include <bit>
#include <cmath>
#include <numeric>
#include <span>

#include "onetrip/kernels/evaluate.hpp"

namespace onetrip {
namespace {

// An index that only bounds needs no multiplication of its own.
Form folded_offset(const Access& access) {
  Form offset = access.offset;
  for (const Index& index : access.indices) {
    if (index.boundary != ONETRIP_ZERO) continue;
    offset.start += index.stride * index.position.start;
    for (int axis = 0; axis < all_axes; ++axis) offset.steps[axis] += index.stride * index.position.steps[axis];
  }
  return offset;
}

template <class Visit>
void for_each_form(const Expressions& expressions, const Visit& visit) {
  for (const Expression& expression : expressions) {
    for (const Node& node : expression) {
      if (node.accesses()) visit(node.access.offset);
      for (const Index& index : node.access.indices) visit(index.position);
    }
  }
}

constexpr int most_halvings = 4;

// Rounded down, so that crops and paddings of like size share their kernels.
Word halvings_of(const Access& access, const PerAxis& counts) {
  double points = 1;
  for (const Index& index : access.indices) {
    const auto [low, high] = range_of(index.position, counts);
    if (index.ends_early())
      points *= std::max(1.0, static_cast<double>(high + 1 - low) / static_cast<double>(index.length));
  }
  return std::min(std::ilogb(points), most_halvings);
}

// See FormShape. Like the halvings, it has few values, so that like lengths share their kernels.
std::uint8_t length_bits(const Index& index, const Numbering& axes) {
  const PerAxis& steps = index.position.steps;
  const auto along = std::ranges::find_if(axes, [&](const auto& own) { return steps[own.first] == 1; });
  if (index.boundary != ONETRIP_ZERO || index.position.start != 0 || along == axes.end() ||
      std::ranges::count(steps, 0) != all_axes - 1)
    return 0;
  const Word halvings = std::min(std::ilogb(std::max<Word>(along->second / index.length, 1)), most_halvings);
  return std::bit_width(static_cast<std::uint64_t>(std::max<Word>((along->second >> halvings) - 1, 1)));
}

// Roughly, for each point.
Word instructions_of(const Node& node) {
  if (node.accesses()) return 1 + 4 * std::ssize(node.access.indices);
  switch (node.code) {
    case ONETRIP_SQRT:
    case ONETRIP_EXP:
    case ONETRIP_DIVIDE: return node.real ? 9 : 20;
    case small_turn:
    case ONETRIP_SIGN:
    case ONETRIP_MAGNITUDE: return 10;
    case ONETRIP_LOG:
    case ONETRIP_LOG1P:
    case ONETRIP_TANH:
    case ONETRIP_SIGMOID:
    case ONETRIP_ERF:
    case ONETRIP_ROTATION: return 25;
    case ONETRIP_ANGLE:
    case ONETRIP_POWER: return 50;
    default: return operand_count(node.code) * (node.real ? 1 : 3) / 2;
  }
}

}  // namespace

Numbering merged(const Numbering& numbering, const Expressions& expressions) {
  Numbering kept;
  for (const auto& [axis, count] : numbering) {
    if (count == 1) continue;
    bool continues = !kept.empty();
    for_each_form(expressions, [&, axis = axis, count = count](const Form& form) {
      continues = continues && form.steps[kept.back().first] == form.steps[axis] * count;
    });
    if (continues) {
      kept.back() = {axis, kept.back().second * count};
    } else {
      kept.emplace_back(axis, count);
    }
  }
  return kept;
}

Origin Origin::of(const Access& access) {
  const Form offset = folded_offset(access);
  return {access.element == ONETRIP_OFFSET ? std::nullopt : std::optional(access.array), offset.start * access.bytes(),
          access.array == Access::workspace ? 0 : offset.steps[first_batch] * access.bytes()};
}

Word Origin::at(const Call& call, Word first_signal) const {
  const void* base = !array                        ? nullptr
                     : *array == Access::workspace ? call.workspace
                     : *array == Access::resting   ? call.resting
                                                   : call.arrays[*array];
  return reinterpret_cast<Word>(base) + start + first_signal * step;
}

ExpressionTables::ExpressionTables(const Expressions& expressions, Numbering axes, const Numbering& numbering,
                                   bool doubles, bool loads_ahead)
    : axes_(std::move(axes)), numbering_(merged(numbering, expressions)), doubles_(doubles), transforms_(loads_ahead) {
  std::ranges::reverse(numbering_);
  for (const auto& [axis, count] : numbering_) {
    arguments.counts[terms] = count;
    arguments.reciprocals[terms++] = ~std::uint64_t{0} / count + 1;
  }
  for (int part = 0; part < part::count; ++part) {
    const Expression& own = expressions[part];
    const bool is_ahead = loads_ahead && part == part::before && !own.empty() && own.front().code == ONETRIP_LOAD;
    const onetrip_element element = is_ahead ? own.front().access.element : ONETRIP_OFFSET;
    const bool as_it_is =
        doubles ? element == ONETRIP_FLOAT64 : element <= ONETRIP_BFLOAT16 && element != ONETRIP_FLOAT64;
    add(own, part, as_it_is ? &own.front() : nullptr);
  }
}

void ExpressionTables::add_form(const Form& form, Word unit, const Origin& origin, FormShape shape) {
  const std::size_t number = origins_.size();
  origins_.push_back(origin);
  std::ranges::transform(axes_, table.weights[number] + 3 - axes_.size(),
                         [&](const auto& own) { return form.steps[own.first]; });
  Word expected = 0;
  for (int term = 0; term < terms; ++term) {
    const auto [axis, count] = numbering_[term];
    arguments.forms[number].steps[term] = (form.steps[axis] - expected) * unit;
    // A few choices keep other counts to the same kernel.
    if (form.steps[axis] != expected) shape.terms = term == 0 ? 1 : terms;
    expected = form.steps[axis] * count;
  }
  table.forms[number] = shape;
}

void ExpressionTables::add_access(const Access& access, Operation& operation) {
  operation.form = origins_.size();
  operation.index_count = access.indices.size();
  operation.element = access.element;
  operation.real = access.real;
  operation.streams = access.indices.empty() && access.filled_stride == 0 &&
                      std::ranges::all_of(numbering_, [&](const auto& own) { return access.moves_along(own.first); });
  add_form(folded_offset(access), access.bytes(), Origin::of(access), {});
  for (const Index& index : access.indices) {
    FormArguments& own = arguments.forms[origins_.size()];
    own.period = index.period;
    own.length = index.length;
    own.stride = index.stride;
    add_form(index.position, 1, {{}, index.position.start, index.position.steps[first_batch]},
             {0, static_cast<std::uint8_t>(index.boundary), index.ends_early(),
              transforms_ ? length_bits(index, axes_) : std::uint8_t{0}});
  }
}

// Loads come first and stores last, so that no load waits behind a store.
void ExpressionTables::add(const Expression& expression, int part, const Node* loaded_ahead) {
  std::vector<int> order(expression.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int place) {
    const Node& node = expression[place];
    return node.code == given || node.code == ONETRIP_LOAD ? 0
           : node.stores()                                 ? 2
           : node.code == ONETRIP_TRANSFORM                ? 3
                                                           : 1;
  });
  table.first[part] = part == 0 ? 0 : table.first[part - 1] + table.count[part - 1];
  for (const int place : order) {
    const Node& node = expression[place];
    const int number = table.first[part] + table.count[part]++;
    Operation& operation = table.operations[number];
    operation.code = &node == loaded_ahead ? given : node.code;
    for (int i = 0; i < 3 && operand_count(node.code) > 0; ++i) {
      const int operand = node.operands[i < operand_count(node.code) ? i : 0];
      operation.operands[i] = std::ranges::find(order, operand) - order.begin();
      if (i < 2) operation.real_operands[i] = expression[operand].real;
    }
    if (node.accesses()) add_access(node.access, operation);
    if (node.code == ONETRIP_STORE_SUM) arguments.forms[operation.form].period = node.round_bytes;
    if (node.code == ONETRIP_CONSTANT) set_number(arguments.numbers[number], node.constant);
    if (node.code == ONETRIP_SCALAR) scalars_.emplace_back(number, node.scalar);
  }
}

void ExpressionTables::add_stretches(const Transform& transform) {
  for (int part = part::between; part < part::count; ++part) {
    const PerAxis counts = counts_of(transform, part);
    for (const Operation& load : std::span(table.operations + table.first[part], table.count[part])) {
      if (load.code != ONETRIP_LOAD || !load.streams || load.element == ONETRIP_OFFSET) continue;
      Word points = 1;
      bool dense = true;
      for (int axis = transform.rank(); axis-- > 0; points *= counts[axis])
        dense = dense && table.weights[load.form][axis + 3 - transform.rank()] == points;
      const Word bytes = points * bytes_of_element(load.element, load.real);
      if (dense && bytes >= 256) table.stretches[load.form] = bytes;
    }
  }
}

void ExpressionTables::set_number(Number& number, double value) const {
  number = doubles_ ? Number{.f64 = value} : Number{.f32 = static_cast<float>(value)};
}

void ExpressionTables::set_arguments(ExpressionArguments& own, const Call& call, Word first_signal) const {
  own = arguments;
  for (std::size_t form = 0; form < origins_.size(); ++form)
    own.forms[form].start = origins_[form].at(call, first_signal);
  for (const auto& [operation, scalar] : scalars_) set_number(own.numbers[operation], call.scalars[scalar]);
}

Workload workload_of(const Expression& expression, const PerAxis& counts, int part) {
  const Node* leader = leader_of(expression, counts, part);
  Workload workload{.leading_bytes = leader != nullptr ? leader->access.bytes() : 8,
                    .mapped = leader == nullptr || !leader->access.indices.empty() || leader->access.filled_stride != 0,
                    .row = leader != nullptr ? leader->access.row : 0,
                    .halvings = leader != nullptr ? halvings_of(leader->access, counts) : 0,
                    .loaded_bytes = 0,
                    .moved_bytes = 0,
                    .instructions = 0};
  for (const Node& node : expression) {
    workload.instructions += instructions_of(node);
    if (!node.accesses() || node.access.element == ONETRIP_OFFSET || (&node == leader && part != part::between))
      continue;
    bool moves = true;
    for (int axis = 0; axis < all_axes; ++axis) moves = moves && (counts[axis] == 1 || node.access.moves_along(axis));
    if (!node.stores()) workload.loaded_bytes += node.access.bytes();
    if (moves) workload.moved_bytes += node.access.bytes();
  }
  return workload;
}

bool needs_wide_indices(const Expression& expression, const PerAxis& counts, const Numbering& axes) {
  constexpr Word narrow = Word{1} << 29;
  return std::ranges::any_of(expression, [&](const Node& node) {
    Word reach = 0;
    const Form offset = folded_offset(node.access);
    for (const auto& [axis, count] : axes) reach += count * (1 + std::abs(offset.steps[axis]));
    for (const Index& index : node.access.indices) {
      const auto [low, high] = range_of(index.position, counts);
      reach += std::max({-low, high, index.period});
      if (index.boundary != ONETRIP_ZERO) reach += index.period * std::abs(index.stride);
    }
    return reach > narrow;
  });
}

}  // namespace onetrip
