#include "onetrip/fusion/cosines.hpp"

#include <numbers>
#include <utility>

#include "onetrip/planner/factors.hpp"
#include "onetrip/planner/outlines.hpp"

namespace onetrip {
namespace {

using general::Run;
using general::WallMap;

bool pads_only_the_end(const Index& index, int number) {
  PerAxis steps{};
  steps[number] = 1;
  return index.boundary == ONETRIP_ZERO && index.position.start == 0 && index.position.steps == steps;
}

// Writes the expression at one end of the Fourier transform. A value is its node's place.
class Writer {
 public:
  // It runs on `count` points or bins.
  Writer(int number, const WallMap& map, Word count) : number_(number), map_(map), count_(count) {}

  Expression gathering(const Expression& before) && {
    const auto part = [&](int which) { return weighted(which, read(before, map_.parts[which])); };
    const int real = part(0);
    add(ONETRIP_TRANSFORM, turned(map_.parts[1].step == 0 ? real : add(ONETRIP_COMPLEX, real, part(1))));
    return std::move(nodes_);
  }

  // The sum and the difference of the map's two elements. One of them alternates, and the other does not.
  Expression gathering_sums(const Expression& before, bool sums_alternate) && {
    const int near = weighted(0, read(before, map_.parts[0]));
    const int far = weighted(1, read(before, map_.parts[1]));
    std::array parts{add(ONETRIP_ADD, near, far), add(ONETRIP_SUBTRACT, near, far)};
    const int half = add(ONETRIP_MULTIPLY, offset(form_of({0, 1}), {}), constant(0.5));
    int& own = parts.at(sums_alternate ? 0 : 1);
    const int is_even = add(ONETRIP_EQUAL, add(ONETRIP_FLOOR, half), half);
    own = add(ONETRIP_SELECT, is_even, own, add(ONETRIP_NEGATE, own));
    add(ONETRIP_TRANSFORM, add(ONETRIP_COMPLEX, parts[0], parts[1]));
    return std::move(nodes_);
  }

  Expression scattering(const Expression& after, bool real) && {
    const int value = turned(append({given, real}));
    for (const int part : {0, 1}) {
      if (map_.parts[part].step == 0) continue;
      const int own = real ? value : add(part == 0 ? ONETRIP_REAL_PART : ONETRIP_IMAGINARY_PART, value);
      insert(after, map_.parts[part], weighted(part, own));
    }
    return std::move(nodes_);
  }

 private:
  int append(const Node& node) {
    nodes_.push_back(node);
    return static_cast<int>(nodes_.size()) - 1;
  }

  int add(int code, int a = 0, int b = 0, int c = 0) {
    Node node{.code = code, .operands = {a, b, c}};
    node.real = code == ONETRIP_REAL_PART || code == ONETRIP_IMAGINARY_PART ||
                (code != ONETRIP_COMPLEX && code != small_turn &&
                 std::all_of(node.operands.begin(), node.operands.begin() + operand_count(code),
                             [&](int operand) { return nodes_[operand].real; }));
    return append(node);
  }

  int constant(double value) { return append({.code = ONETRIP_CONSTANT, .real = true, .constant = value}); }

  int offset(const Form& form, const std::vector<Index>& indices) {
    return append({.code = ONETRIP_LOAD, .real = true, .access = {0, ONETRIP_OFFSET, true, form, indices}});
  }

  // `inside` where the run is from 0 to under `length`, and `outside` at the other points.
  int choose(const Run& run, Word length, int inside, int outside) {
    return add(ONETRIP_SELECT, offset({1}, {guard(run, length)}), inside, outside);
  }

  int weighted(int part, int value) {
    const Run& run = map_.parts[part];
    if (map_.negates[part]) value = add(ONETRIP_NEGATE, value);
    if (map_.negates_folded) value = choose(run, map_.length, value, add(ONETRIP_NEGATE, value));
    const Word first = map_.weights_end[0] ? 1 : 0;
    const Word end = map_.length - (map_.weights_end[1] ? 1 : 0);
    const auto [low, high] = std::minmax({run.start, run.at(count_ - 1)});
    if (map_.end_weight == 1 || ((low >= first || first == 0) && (high < end || end == map_.length))) return value;
    return choose({run.start - first, run.step}, end - first, value,
                  add(ONETRIP_MULTIPLY, value, constant(map_.end_weight)));
  }

  int turned(int value) {
    const Run& run = map_.turn;
    if (map_.turn_parts == 0) return value;
    const bool halves = 8 * std::max(std::abs(run.start), std::abs(run.at(count_ - 1))) > map_.turn_parts;
    const int unit = constant((halves ? 0.5 : 1) / static_cast<double>(map_.turn_parts));
    const int turn = add(small_turn, add(ONETRIP_MULTIPLY, offset(form_of(run), {}), unit));
    return add(ONETRIP_MULTIPLY, value, halves ? add(ONETRIP_MULTIPLY, turn, turn) : turn);
  }

  // What `before` gives at the run's element, or 0 outside the axis.
  int read(const Expression& before, const Run& run) {
    const int value = insert(before, run, 0);
    return !leaves(run) || nodes_[value].code == ONETRIP_LOAD ? value : choose(run, map_.length, value, constant(0));
  }

  [[nodiscard]] Form form_of(const Run& run) const {
    Form form{run.start};
    form.steps[number_] = run.step;
    return form;
  }

  [[nodiscard]] Index guard(const Run& run, Word length) const {
    return {form_of(run), ONETRIP_ZERO, length, 0, length};
  }

  [[nodiscard]] bool leaves(const Run& run) const {
    const auto [low, high] = std::minmax({run.start, run.at(count_ - 1)});
    return !map_.folds && (low < 0 || high >= map_.length);
  }

  void follow(Access& access, const Run& run) const {
    const Word length = map_.length;
    if (run.step != 1) access.filled_stride = std::abs(access.strides()[number_]);
    if (access.indices.empty() && access.offset.steps[number_] == 1) access.row = length;
    if (map_.folds) {
      for (Index& index : access.indices) {
        if (pads_only_the_end(index, number_))
          index = {form_of(run), ONETRIP_SYMMETRIC, std::min(index.length, length), index.stride, length};
      }
      if (const Word stride = std::exchange(access.offset.steps[number_], 0); stride != 0)
        access.indices.push_back({form_of(run), ONETRIP_SYMMETRIC, length, stride, length});
      return;
    }
    const auto substitute = [&](Form& form) {
      form.start += run.start * form.steps[number_];
      form.steps[number_] *= run.step;
    };
    substitute(access.offset);
    for (Index& index : access.indices) substitute(index.position);
    if (leaves(run)) access.indices.push_back(guard(run, length));
  }

  // Returns the value that it ends with.
  int insert(const Expression& expression, const Run& run, int start) {
    std::vector<int> places;
    for (Node node : expression) {
      for (int i = 0; i < operand_count(node.code); ++i) node.operands[i] = places[node.operands[i]];
      if (node.accesses()) follow(node.access, run);
      places.push_back(node.code == given ? start : node.code == ONETRIP_TRANSFORM ? node.operands[0] : append(node));
    }
    return places.back();
  }

  int number_;
  WallMap map_;
  Word count_;
  Expression nodes_;
};

// Type 1 over an odd number m of intervals needs only m complex points. The sums and the differences of points at
// like distances from the two walls are its two parts, and bin k then holds the modes 2 k and m - 2 k.
Wrapping over_odd_intervals(const Axis& axis, Word m, int number, bool orthogonalizes, const Expression& before,
                            const Expression& after) {
  const bool sine = axis.kind == Kind::dst1;
  const Word wall = sine ? -1 : 0;
  const double root = orthogonalizes && !sine ? std::numbers::sqrt2 : 1;
  const auto pairs = [&](Word step, double weight) {
    return Writer(number,
                  {.length = axis.length,
                   .parts = {{wall, step}, {wall + m, -step}},
                   .weights_end = {true, true},
                   .end_weight = weight},
                  m);
  };
  return {{m},
          Course::forward,
          1,
          pairs(1, root).gathering_sums(before, sine),
          pairs(2, 1 / root).scattering(after, false)};
}

bool is_within_limits(const Wrapping& wrapping) {
  Word accesses = 0;
  for (const Expression* expression : {&wrapping.before, &wrapping.after}) {
    for (const Node& node : *expression) accesses += node.accesses() ? 1 + std::ssize(node.access.indices) : 0;
  }
  return accesses <= ONETRIP_MAX_ACCESSES && wrapping.before.size() + wrapping.after.size() <= ONETRIP_MAX_OPERATIONS;
}

}  // namespace

std::optional<Wrapping> wrapping_of(const Transform& whole, const Axis& axis, int number, const Expression& before,
                                    const Expression& after) {
  const WallMaps maps = wall_maps_of(axis, whole.orthogonalizes);
  // The shorter transform pays only for a large prime. From 2^24 on, f32 cannot tell odd numbers from even ones.
  if (const Word intervals = maps.periodic.length / 2; (axis.kind == Kind::dct1 || axis.kind == Kind::dst1) &&
                                                       intervals % 2 == 1 && intervals > 1 && intervals < 1 << 24 &&
                                                       prime_factors(intervals).back() > largest_direct_prime(whole)) {
    Wrapping shorter = over_odd_intervals(axis, intervals, number, whole.orthogonalizes, before, after);
    if (is_within_limits(shorter)) return shorter;
  }
  const Wrapping usual{maps.periodic, maps.course, maps.gain,
                       Writer(number, maps.source, maps.count(false)).gathering(before),
                       Writer(number, maps.sink, maps.count(true)).scattering(after, maps.course == Course::backward)};
  return is_within_limits(usual) ? std::optional(usual) : std::nullopt;
}

bool can_wrap(const Axis& axis, int number, const Expression& expression, int part) {
  const WallMaps maps = wall_maps_of(axis, false);
  const bool folds = (part == part::after ? maps.sink : maps.source).folds;
  const auto is_in_the_way = [&](const Index& index) {
    return folds && index.position.steps[number] != 0 && !pads_only_the_end(index, number);
  };
  return std::ranges::none_of(expression, [&](const Node& node) {
    return node.code == ONETRIP_STORE_SUM || std::ranges::any_of(node.access.indices, is_in_the_way);
  });
}

}  // namespace onetrip
