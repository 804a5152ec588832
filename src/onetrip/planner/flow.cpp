#include "onetrip/planner/flow.hpp"

#include <algorithm>

namespace onetrip {
namespace {

class FlowBuilder {
 public:
  FlowBuilder(const Transform& transform, const Recipe& recipe) : transform_(transform), recipe_(recipe) {}

  Flow build() && {
    add_input_digits();
    for (int number = 0; number < recipe_.pass_count; ++number) {
      flow_.boundaries.push_back(live_);
      FlowPass pass = recipe_.passes[number].role == Role::transforms ? plain_pass(number) : window_pass(number);
      if (number == recipe_.folding_pass && recipe_.real_radix > 0) fold(pass);
      flow_.passes.push_back(std::move(pass));
    }
    flow_.boundaries.push_back(live_);
    return std::move(flow_);
  }

 private:
  struct Part {
    int digit;
    int depth;  // the passes of its window that come before its own
  };

  int add(const Digit& digit) {
    flow_.digits.push_back(digit);
    live_.push_back(static_cast<int>(flow_.digits.size()) - 1);
    return live_.back();
  }

  [[nodiscard]] bool starts_window(int number) const {
    const Role role = recipe_.passes[number].role;
    return (role == Role::opens || role == Role::convolves) &&
           (number == 0 || recipe_.passes[number - 1].role != Role::opens);
  }

  void add_input_digits() {
    for (int axis = 0; axis < transform_.rank(); ++axis) {
      if (transform_.convolves()) {
        waiting_[axis].push_back(add({axis, transform_.axes[axis].length}));
        continue;
      }
      Word done = 1;
      for (int number = 0; number < recipe_.pass_count; ++number) {
        const PassRecipe& pass = recipe_.passes[number];
        if (pass.lengths[axis] == 0 || (pass.role != Role::transforms && !starts_window(number))) continue;
        const Word size = pass.role == Role::transforms ? pass.lengths[axis] : pass.signal;
        const Word weight = transform_.axes[axis].length / done / size;
        waiting_[axis].push_back(add({axis, size, weight, done, weight}));
        done *= size;
      }
    }
    int axis = transform_.rank();
    for (const Axis& batch : transform_.batches) add({axis++, batch.length});
  }

  int take_next_digit(int axis) {
    const int digit = waiting_[axis].front();
    waiting_[axis].erase(waiting_[axis].begin());
    std::erase(live_, digit);
    return digit;
  }

  void pass_through(FlowPass& pass, const std::vector<int>& digits) const {
    for (const int digit : digits) pass.others.push_back({flow_.digits[digit].size, {digit}, {digit}});
  }

  FlowPass plain_pass(int number) {
    FlowPass pass;
    std::vector<int> untouched = live_;
    for (int axis = 0; axis < transform_.rank(); ++axis) {
      if (recipe_.passes[number].lengths[axis] == 0) continue;
      const int from = take_next_digit(axis);
      std::erase(untouched, from);
      const Digit points = flow_.digits[from];
      Move move{.size = points.size, .from = {from}, .to = {}, .angle = points.weight};
      Digit bins{axis, points.size, points.output_weight, points.output_weight, points.significance};
      if (number == 0 && recipe_.real_radix > 0 && axis == recipe_.real_axis) {
        bins = {axis, points.size / recipe_.real_radix, recipe_.real_radix, 0, points.significance};
        move.to = {add(bins)};
        move.real_bin = add({axis, recipe_.real_radix / 2 + 1, 1, 0, points.significance, true});
      } else {
        // Next to the rows, as in the output, they let the next pass take its columns across the rows' ends.
        if (number == 0 && recipe_.takes_rows_first(transform_)) bins.significance = 0;
        move.to = {add(bins)};
      }
      pass.transformed.push_back(move);
    }
    pass_through(pass, untouched);
    for (Move& move : pass.others) {
      const Digit& digit = flow_.digits[move.from.digit];
      if (digit.axis < transform_.rank() && recipe_.passes[number].lengths[digit.axis] > 0 &&
          std::ranges::count(waiting_[digit.axis], move.from.digit) > 0)
        move.angle = digit.weight;
    }
    return pass;
  }

  // A window has a digit for each axis of each of its passes, up to the one that convolves. They keep their numbers
  // throughout. Only a convolution's has several axes.
  void open_window(int number) {
    int end = number;
    while (recipe_.passes[end++].role == Role::opens) {
    }
    parts_.clear();
    signals_.fill(-1);
    Window window;
    for (int axis = 0; axis < transform_.rank(); ++axis) {
      if (!transform_.convolves() && recipe_.passes[number].lengths[axis] == 0) continue;
      signals_[axis] = take_next_digit(axis);
      const Word points = flow_.digits[signals_[axis]].size;
      const bool halves = transform_.halves() && recipe_.real_radix == 0 && number == 0;
      window = {1, points, points, halves ? points / 2 + 1 : points, {}};
    }
    outside_ = live_;
    for (int axis = 0; axis < transform_.rank(); ++axis) {
      if (signals_[axis] < 0) continue;
      window.length = 1;
      for (int part = number; part < end; ++part)
        window.length *= std::max<Word>(recipe_.passes[part].lengths[axis], 1);
      Word weight = window.length;
      for (int part = number; part < end; ++part) {
        const Word size = recipe_.passes[part].lengths[axis];
        if (size == 0) continue;
        if (part + 1 < end) window.table_digits.emplace_back(size, window.length / weight);
        // Less significant than any digit outside the window.
        parts_.push_back({add({axis, size, weight /= size, 0, number - part}), part - number});
        if (!is_real(parts_.back())) continue;
        flow_.digits.back().size /= recipe_.real_radix;
        real_bin_ = add({axis, recipe_.real_radix / 2 + 1, 1, 0, 0, true});
      }
    }
    flow_.windows.push_back(window);
    depth_ = 0;
  }

  [[nodiscard]] bool is_real(const Part& part) const {
    return transform_.real_output() && part.depth == 0 && flow_.digits[part.digit].axis == recipe_.real_axis;
  }

  FlowPass window_pass(int number) {
    const PassRecipe& choice = recipe_.passes[number];
    FlowPass pass;
    pass.enters_window = starts_window(number);
    if (pass.enters_window) open_window(number);
    if (choice.role == Role::closes) --depth_;
    pass.window = static_cast<int>(flow_.windows.size()) - 1;
    pass.leaves_window = depth_ == 0 && choice.role != Role::opens;
    if (pass.leaves_window) live_ = outside_;
    std::array<int, 3> results{};
    for (int axis = 0; axis < transform_.rank(); ++axis) {
      if (!pass.leaves_window || signals_[axis] < 0) continue;
      const Digit points = flow_.digits[signals_[axis]];
      const Word size = transform_.convolves() ? points.size : flow_.windows.back().outputs;
      results[axis] = add({axis, size, points.output_weight, points.output_weight, points.significance});
    }
    pass_through(pass, outside_);
    const bool convolves = choice.role == Role::convolves;
    std::array<Word, 3> frequencies{1, 1, 1};
    for (const Part& part : parts_) {
      const Digit digit = flow_.digits[part.digit];
      const bool turns = part.depth >= depth_ && choice.lengths[digit.axis] > 0;
      Move move{.size = digit.size,
                .from = pass.enters_window ? Along{signals_[digit.axis], digit.weight} : Along{part.digit},
                .to = pass.leaves_window ? Along{results[digit.axis], digit.weight} : Along{part.digit},
                .angle = turns ? digit.weight : 0,
                .place = depth_ == 0 || convolves ? digit.weight : 0,
                .frequency = convolves ? frequencies[digit.axis] : 0};
      frequencies[digit.axis] *= digit.size * (is_real(part) ? recipe_.real_radix : 1);
      if (is_real(part)) split_off_real_bin(move, pass);
      (part.depth == depth_ ? pass.transformed : pass.others).push_back(move);
    }
    if (choice.role == Role::opens) ++depth_;
    return pass;
  }

  // The window's first digit is two between the passes at its ends, which transform them as one.
  void split_off_real_bin(Move& move, FlowPass& pass) const {
    if (depth_ == 0) {
      move.size *= recipe_.real_radix;
      move.real_bin = real_bin_;
    } else {
      pass.others.push_back(
          {.size = flow_.digits[real_bin_].size, .from = {real_bin_}, .to = {real_bin_}, .frequency = move.frequency});
      move.frequency *= recipe_.real_radix;
    }
  }

  // The digits of every finished axis give way to one.
  void fold(FlowPass& pass) {
    for (int axis = recipe_.takes_rows_first(transform_) ? recipe_.real_axis : 0; axis < transform_.rank(); ++axis) {
      if (!waiting_[axis].empty()) continue;
      std::erase_if(live_, [&](int digit) { return flow_.digits[digit].axis == axis; });
      const Word length = transform_.axes[axis].length;
      pass.folded[axis + 3 - transform_.rank()] = add({axis, axis + 1 == transform_.rank() ? length / 2 + 1 : length});
    }
  }

  const Transform& transform_;
  const Recipe& recipe_;
  Flow flow_;
  std::vector<int> live_;
  std::array<std::vector<int>, 3> waiting_;  // the digits of each axis that no pass has taken yet

  // Of the window that is open.
  std::array<int, 3> signals_{};
  int real_bin_ = -1;
  int depth_ = 0;
  std::vector<Part> parts_;
  std::vector<int> outside_;
};

}  // namespace

Flow flow_of(const Transform& transform, const Recipe& recipe) { return FlowBuilder(transform, recipe).build(); }

}  // namespace onetrip
