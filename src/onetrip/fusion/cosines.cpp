#include "onetrip/fusion/cosines.hpp"

#include <numbers>
#include <utility>

namespace onetrip {
namespace {

using std::numbers::sqrt2;

int type_of(Kind kind) { return (static_cast<int>(kind) - static_cast<int>(Kind::dct1)) % 4 + 1; }

// The point of the walled axis that the Fourier transform's point or bin m stands for: start + m step. With `folds`
// it comes back from the far wall. So a step of 2 gives Makhoul's order, 0 2 4 5 3 1.
struct Map {
  Word start = 0;
  Word step = 1;
  bool folds = false;
};

bool pads_only_the_end(const Index& index, int number) {
  PerAxis steps{};
  steps[number] = 1;
  return index.boundary == ONETRIP_ZERO && index.position.start == 0 && index.position.steps == steps;
}

// Appends to one expression. A value is its node's place.
class Writer {
 public:
  // The expression runs on `count` points, and the walled axis has `length`.
  Writer(int number, Word length, Word count) : number_(number), length_(length), count_(count) {}

  int add(int code, int a = 0, int b = 0, int c = 0) {
    Node node{.code = code, .operands = {a, b, c}};
    node.real = code == ONETRIP_REAL_PART || code == ONETRIP_IMAGINARY_PART ||
                (code != ONETRIP_COMPLEX && code != small_turn &&
                 std::all_of(node.operands.begin(), node.operands.begin() + operand_count(code),
                             [&](int operand) { return nodes[operand].real; }));
    return append(node);
  }

  int constant(double value) { return append({.code = ONETRIP_CONSTANT, .real = true, .constant = value}); }
  int negated_if(bool holds, int value) { return holds ? add(ONETRIP_NEGATE, value) : value; }

  // `inside` at so many points from `first` on, and `outside` at the others.
  int choose(Word first, Word count, int inside, int outside) {
    return add(ONETRIP_SELECT, offset({1}, {guard({-first}, count)}), inside, outside);
  }

  int first_weighted(int value, double weight) {
    return weight == 1 ? value : choose(0, 1, add(ONETRIP_MULTIPLY, value, constant(weight)), value);
  }

  int ends_weighted(int value, double weight) {
    return weight == 1
               ? value
               : choose(1, std::max<Word>(length_ - 2, 0), value, add(ONETRIP_MULTIPLY, value, constant(weight)));
  }

  // In Makhoul's order, the odd points are the second half.
  int alternating_if(bool holds, int value) {
    return holds ? choose(0, (length_ + 1) / 2, value, add(ONETRIP_NEGATE, value)) : value;
  }

  // Times exp(-2 pi i (start + m step) / parts), which is within a quarter turn of 1.
  int turned(int value, Word start, Word step, Word parts) {
    const bool halves = 8 * std::max(std::abs(start), std::abs(start + (count_ - 1) * step)) > parts;
    const int unit = constant((halves ? 0.5 : 1) / static_cast<double>(parts));
    const int turn = add(small_turn, add(ONETRIP_MULTIPLY, offset(form_of({start, step}), {}), unit));
    return add(ONETRIP_MULTIPLY, value, halves ? add(ONETRIP_MULTIPLY, turn, turn) : turn);
  }

  // What `before` gives at the map's point, or 0 outside the axis.
  int read(const Expression& before, const Map& map) {
    const int value = insert(before, map, 0);
    if (!leaves(map) || nodes[value].code == ONETRIP_LOAD) return value;
    return add(ONETRIP_SELECT, offset({1}, {guard(map, length_)}), value, constant(0));
  }

  void write(const Expression& after, const Map& map, int value) { insert(after, map, value); }

  Expression nodes;

 private:
  int append(const Node& node) {
    nodes.push_back(node);
    return static_cast<int>(nodes.size()) - 1;
  }

  int offset(const Form& form, const std::vector<Index>& indices) {
    return append({.code = ONETRIP_LOAD, .real = true, .access = {0, ONETRIP_OFFSET, true, form, indices}});
  }

  [[nodiscard]] Form form_of(const Map& map) const {
    Form form{map.start};
    form.steps[number_] = map.step;
    return form;
  }

  [[nodiscard]] Index guard(const Map& map, Word length) const {
    return {form_of(map), ONETRIP_ZERO, length, 0, length};
  }

  [[nodiscard]] bool leaves(const Map& map) const {
    const Word last = map.start + (count_ - 1) * map.step;
    return !map.folds && (std::min(map.start, last) < 0 || std::max(map.start, last) >= length_);
  }

  void follow(Access& access, const Map& map) const {
    if (map.step != 1) access.filled_stride = std::abs(access.strides()[number_]);
    if (map.folds) {
      for (Index& index : access.indices) {
        if (pads_only_the_end(index, number_))
          index = {form_of(map), ONETRIP_SYMMETRIC, std::min(index.length, length_), index.stride, length_};
      }
      if (const Word stride = std::exchange(access.offset.steps[number_], 0); stride != 0)
        access.indices.push_back({form_of(map), ONETRIP_SYMMETRIC, length_, stride, length_});
      return;
    }
    const auto substitute = [&](Form& form) {
      form.start += map.start * form.steps[number_];
      form.steps[number_] *= map.step;
    };
    substitute(access.offset);
    for (Index& index : access.indices) substitute(index.position);
    if (leaves(map)) access.indices.push_back(guard(map, length_));
  }

  // Returns the value that it ends with.
  int insert(const Expression& expression, const Map& map, int start) {
    std::vector<int> places;
    for (Node node : expression) {
      for (int i = 0; i < operand_count(node.code); ++i) node.operands[i] = places[node.operands[i]];
      if (node.accesses()) follow(node.access, map);
      places.push_back(node.code == given ? start : node.code == ONETRIP_TRANSFORM ? node.operands[0] : append(node));
    }
    return places.back();
  }

  int number_;
  Word length_;
  Word count_;
};

// A sine transform of type 2 or 4 is the cosine transform of alternating points, in reverse. Type 3 is the transpose
// of type 2.
class Wrapper {
 public:
  Wrapper(const Axis& axis, int number, bool orthogonalizes, const Expression& before, const Expression& after)
      : n_(axis.length),
        type_(type_of(axis.kind)),
        sine_(axis.kind >= Kind::dst1),
        end_weight_(orthogonalizes ? sqrt2 : 1),
        before_(before),
        after_(after),
        in_(number, n_, count_of(axis, type_ == 3)),
        out_(number, n_, count_of(axis, type_ != 3)) {
    out_.nodes.push_back({given, type_ == 3});
  }

  Wrapping wrap() && {
    const int points = type_ == 1    ? first()
                       : type_ == 2  ? second()
                       : type_ == 3  ? third()
                       : n_ % 2 == 0 ? even_fourth()
                                     : odd_fourth();
    in_.add(ONETRIP_TRANSFORM, points);
    return {type_ == 3 ? Course::backward : Course::forward, std::move(in_.nodes), std::move(out_.nodes),
            type_ == 3 ? 1.0 : 2.0};
  }

 private:
  static constexpr int result = 0;
  static constexpr Map makhoul{0, 2, true};

  static Word count_of(const Axis& axis, bool bins) {
    const Axis periodic = periodic_axis_for(axis);
    return bins && periodic.kind == Kind::real ? periodic.length / 2 + 1 : periodic.length;
  }

  [[nodiscard]] Map mode(Word start, Word step) const { return sine_ ? Map{n_ - 1 - start, -step} : Map{start, step}; }

  // Of a signal whose second half is 0, the real parts are sums of cosines, and the imaginary ones of sines.
  int first() {
    if (sine_) {
      out_.write(after_, {-1}, out_.add(ONETRIP_NEGATE, out_.add(ONETRIP_IMAGINARY_PART, result)));
      return in_.read(before_, {-1});
    }
    out_.write(after_, {}, out_.ends_weighted(out_.add(ONETRIP_REAL_PART, result), 1 / end_weight_));
    return in_.ends_weighted(in_.read(before_, {}), end_weight_ / 2);
  }

  // Bin k holds the modes k and n - k.
  int second() {
    const int pair = out_.turned(result, 0, 1, 4 * n_);
    out_.write(after_, mode(0, 1), out_.first_weighted(out_.add(ONETRIP_REAL_PART, pair), 1 / end_weight_));
    out_.write(after_, mode(n_, -1), out_.add(ONETRIP_NEGATE, out_.add(ONETRIP_IMAGINARY_PART, pair)));
    return in_.alternating_if(sine_, in_.read(before_, makhoul));
  }

  int third() {
    out_.write(after_, makhoul, out_.alternating_if(sine_, result));
    const int lower = in_.first_weighted(in_.read(before_, mode(0, 1)), end_weight_);
    return in_.turned(in_.add(ONETRIP_COMPLEX, lower, in_.read(before_, mode(n_, -1))), 0, 1, 4 * n_);
  }

  // Each twiddle lacks an eighth of a turn, which centres it on 1. Together they swap the two parts.
  int even_fourth() {
    const int pair = out_.turned(result, -n_, 4, 8 * n_);
    out_.write(after_, mode(0, 2), out_.add(ONETRIP_IMAGINARY_PART, pair));
    out_.write(after_, mode(n_ - 1, -2), out_.add(ONETRIP_REAL_PART, pair));
    const int even = in_.read(before_, {0, 2});
    const int odd = in_.negated_if(sine_, in_.read(before_, {n_ - 1, -2}));
    return in_.turned(in_.add(ONETRIP_COMPLEX, even, odd), 1 - n_, 4, 8 * n_);
  }

  // Here the first twiddle lacks a quarter. The far wall changes a cosine's sign.
  int odd_fourth() {
    out_.write(after_, mode(0, 1), out_.add(ONETRIP_IMAGINARY_PART, out_.turned(result, 1, 2, 8 * n_)));
    return in_.turned(in_.alternating_if(!sine_, in_.read(before_, makhoul)), -n_, 2, 4 * n_);
  }

  Word n_;
  int type_;
  bool sine_;
  double end_weight_;
  const Expression& before_;
  const Expression& after_;
  Writer in_;
  Writer out_;
};

}  // namespace

Axis periodic_axis_for(const Axis& axis) {
  if (!axis.has_walls()) return axis;
  const Word n = axis.length;
  if (type_of(axis.kind) == 4) return {.length = n % 2 == 0 ? n / 2 : n};
  return {.length = axis.kind == Kind::dct1   ? 2 * (n - 1)
                    : axis.kind == Kind::dst1 ? 2 * (n + 1)
                                              : n,
          .kind = Kind::real};
}

Kind inverse_of(Kind kind) {
  const int type = type_of(kind);
  return static_cast<Kind>(static_cast<int>(kind) + (type == 2 ? 1 : type == 3 ? -1 : 0));
}

Wrapping wrapping_of(const Axis& axis, int number, bool orthogonalizes, const Expression& before,
                     const Expression& after) {
  return Wrapper(axis, number, orthogonalizes, before, after).wrap();
}

bool can_wrap(const Axis& axis, int number, const Expression& expression, int part) {
  const int type = type_of(axis.kind);
  const bool folds = part == part::after ? type == 3 : type == 2 || (type == 4 && axis.length % 2 == 1);
  const auto is_in_the_way = [&](const Index& index) {
    return folds && index.position.steps[number] != 0 && !pads_only_the_end(index, number);
  };
  return std::ranges::none_of(expression, [&](const Node& node) {
    return node.code == ONETRIP_STORE_SUM || std::ranges::any_of(node.access.indices, is_in_the_way);
  });
}

}  // namespace onetrip
