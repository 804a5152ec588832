#include "onetrip/fusion/walls.hpp"

#include <numeric>
#include <utility>

#include "onetrip/fusion/cosines.hpp"
#include "onetrip/fusion/scratch.hpp"

namespace onetrip {
namespace {

// Long rows rest at multiples of so many elements, so that no tile of columns shares a sector with the next.
constexpr Word row_alignment = 32;

// A complex array as a real one, with a further axis for the two parts.
Access in_parts(Access access, int axis) {
  access.real = true;
  access.offset.start *= 2;
  for (Word& step : access.offset.steps) step *= 2;
  for (Index& index : access.indices) index.stride *= 2;
  access.offset.steps[axis] = 1;
  return access;
}

class Splitter {
 public:
  explicit Splitter(const Job& job) : job_(job), whole_(job.transform), real_(whole_.reals || whole_.real()) {
    if (whole_.half_storage()) whole_.precision = Precision::f32;
    for (int number = 0; number < whole_.rank(); ++number)
      (whole_.axes[number].has_walls() ? walled_ : periodic_).push_back(number);
  }

  // The axes are the outermost first. Rows suit any alignment, so the innermost one meets the caller's input.
  Legs split() && {
    const auto& [before, between, after] = job_.expressions;
    const std::vector inward(walled_.rbegin(), walled_.rend());
    if (periodic_.empty() && !whole_.convolves()) {
      add_walls(inward, false, before, after);
    } else if (periodic_.empty()) {
      add_walls(inward, false, before, ending_in(resting(), between));
      add_walls(walled_, true, loading(resting()), after);
    } else if (whole_.course == Course::backward) {
      add_periodic({before, {}, storing(resting())});
      add_walls(walled_, false, loading(resting()), after);
    } else {
      add_walls(inward, false, before, storing(resting()));
      add_periodic({loading(resting()), between, whole_.convolves() ? storing(resting()) : after});
      if (whole_.convolves()) add_walls(walled_, true, loading(resting()), after);
    }
    const auto transforms = [](const Leg& leg) { return leg.job.transform.course != Course::pointwise; };
    std::ranges::find_if(result_.legs.rbegin(), result_.legs.rend(), transforms)->scales = true;
    return std::move(result_);
  }

 private:
  [[nodiscard]] const Axis& axis_at(int number) const {
    return number < first_batch ? whole_.axes[number] : whole_.batches[number - first_batch];
  }

  [[nodiscard]] std::vector<int> all_numbers() const {
    std::vector<int> numbers(whole_.axes.size() + whole_.batches.size());
    std::iota(numbers.begin(), numbers.begin() + whole_.rank(), 0);
    std::iota(numbers.begin() + whole_.rank(), numbers.end(), first_batch);
    return numbers;
  }

  // In the workspace, with the axes in the output's order.
  Access resting() {
    PerAxis lengths{};
    for (const int number : all_numbers()) lengths[number] = axis_at(number).length;
    const Numbering outermost_first = scratch_.in_order(lengths, true);
    Access access{Access::resting, scratch_.native, real_};
    Word span = 1;
    for (const auto& [number, length] : std::views::reverse(outermost_first)) {
      const bool aligns = span == 1 && length >= 8 * row_alignment;
      access.offset.steps[number] = std::exchange(span, span * (aligns ? round_up(length, row_alignment) : length));
    }
    result_.resting_bytes = span * access.bytes();
    return access;
  }

  void add_walls(const std::vector<int>& numbers, bool back, Expression before, const Expression& after) {
    const Access* output = plain_array(after, real_);
    const bool rests_in_output = output != nullptr && output->element == scratch_.native && !back;
    for (const int number : numbers) {
      Axis axis = whole_.axes[number];
      if (back) axis.kind = inverse_of(axis.kind);
      if (number == numbers.back()) return add_wall(axis, number, before, after);
      const Access rest = rests_in_output ? *output : resting();
      add_wall(axis, number, std::exchange(before, loading(rest)), storing(rest));
    }
  }

  // An expression that cannot be a part of the transform's leg gets its own.
  void add_wall(const Axis& axis, int number, const Expression& before, const Expression& after) {
    const auto fits = [&](const Expression& own, int part) {
      return can_wrap(axis, number, own, part) && (real_ || only_array(own, false) != nullptr);
    };
    const int parts = first_batch + static_cast<int>(whole_.batches.size());
    bool parts_before = !fits(before, part::before);
    if (!parts_before && fits(after, part::after)) {
      const auto wrapping =
          wrapping_of(whole_, axis, number, real_ ? before : loading(in_parts(*only_array(before, false), parts)),
                      real_ ? after : storing(in_parts(*only_array(after, false), parts)));
      if (wrapping) return add_wrapped(number, *wrapping);
      const auto weight = [](const Expression& own) {
        return std::pair(own.size(), own.front().access.indices.size() + own.back().access.indices.size());
      };
      parts_before = weight(before) > weight(after);
    }
    if (parts_before) {
      add_pointwise(ending_in(resting(), before));
      add_wall(axis, number, loading(resting()), after);
    } else {
      add_wall(axis, number, before, storing(resting()));
      add_pointwise(starting_from(resting(), after));
    }
  }

  // It transforms those axes of the whole job, and the others are its batch.
  [[nodiscard]] Job job_over(const std::vector<int>& numbers, Course course, Expressions expressions,
                             bool in_parts) const {
    Job job{.transform = {.course = course, .precision = whole_.precision, .axes = {}, .batches = {}}};
    std::vector<int> others = all_numbers();
    std::erase_if(others, [&](int number) { return std::ranges::count(numbers, number) > 0; });
    for (const int number : numbers) job.transform.axes.push_back({axis_at(number).length});
    for (const int number : others) job.transform.batches.push_back({axis_at(number).length});
    if (in_parts) {
      others.push_back(first_batch + static_cast<int>(whole_.batches.size()));
      job.transform.batches.push_back({2});
    }
    for (Form* form : forms_of(expressions)) {
      const auto step_of = [steps = std::exchange(form->steps, {})](int number) { return steps[number]; };
      std::ranges::transform(numbers, form->steps.begin(), step_of);
      std::ranges::transform(others, form->steps.begin() + first_batch, step_of);
    }
    job.expressions = std::move(expressions);
    return job;
  }

  void add(Leg leg) { simplify(result_.legs.emplace_back(std::move(leg)).job); }

  void add_wrapped(int number, const Wrapping& wrapping) {
    Job job = job_over({number}, wrapping.course, {wrapping.before, {}, wrapping.after}, !real_);
    job.transform.axes = {wrapping.periodic};
    add({job, false, wrapping.gain});
  }

  void add_periodic(const Expressions& expressions) {
    Job job = job_over(periodic_, whole_.course, expressions, false);
    job.transform.axes.back().kind = whole_.axes[periodic_.back()].kind;
    job.transform.in_place = whole_.convolves();
    add({job});
  }

  void add_pointwise(const Expression& expression) {
    std::vector<int> numbers = all_numbers();
    numbers.resize(whole_.axes.size());
    add({job_over(numbers, Course::pointwise, {Expression{}, {}, expression}, false)});
  }

  const Job& job_;
  Transform whole_;
  Scratch scratch_{whole_};
  bool real_;  // whether the walled axes meet real data
  std::vector<int> walled_;
  std::vector<int> periodic_;
  Legs result_;
};

}  // namespace

Legs legs_of(const Job& job) { return Splitter(job).split(); }

}  // namespace onetrip
