#include "onetrip/fusion/job.hpp"

#include "onetrip/failure.hpp"

namespace onetrip {
namespace {

struct Numbered {
  Axis axis;
  int number;  // in a PerAxis
};

std::vector<Numbered> outermost_first(const std::vector<Axis>& axes, int first, const Node* sum) {
  std::vector<Numbered> kept;
  for (const Axis& axis : axes) {
    if (axis.has_walls() || (axis.length > 1 && axis.kind != Kind::real)) kept.push_back({axis, first});
    ++first;
  }
  std::ranges::stable_sort(kept, std::greater{}, [&](const Numbered& own) {
    return std::pair(sum != nullptr && !sum->access.moves_along(own.number), std::abs(own.axis.output_stride));
  });
  return kept;
}

void merge(std::vector<Numbered>& batches, const std::vector<Form*>& forms) {
  for (std::size_t inner = batches.size(); inner-- > 1;) {
    const Numbered own = batches[inner];
    Numbered& outer = batches[inner - 1];
    const auto continues = [&](const Form* form) {
      return form->steps[outer.number] == form->steps[own.number] * own.axis.length;
    };
    if (!std::ranges::all_of(forms, continues)) continue;
    outer = {{outer.axis.length * own.axis.length}, own.number};
    batches.erase(batches.begin() + static_cast<int>(inner));
  }
}

}  // namespace

std::string Job::name_of(int array) const {
  return entry == Entry::fusion ? text_of("array ", array)
                                : std::array{"the input", "the output", "the spectra's array"}.at(array);
}

void simplify(Job& job) {
  Transform& transform = job.transform;
  follow_leaders(transform, job.expressions);
  const Node* sum = nullptr;
  for (const Expression& expression : job.expressions) {
    const auto found = std::ranges::find(expression, ONETRIP_STORE_SUM, &Node::code);
    if (found != expression.end()) sum = &*found;
  }
  std::vector<Numbered> axes = outermost_first(transform.axes, 0, nullptr);
  if (transform.real() || axes.empty()) axes.push_back({transform.axes.back(), transform.rank() - 1});
  std::vector<Numbered> batches = outermost_first(transform.batches, first_batch, sum);
  const std::vector<Form*> forms = forms_of(job.expressions);
  merge(batches, forms);

  for (Form* form : forms) {
    PerAxis steps{};
    const auto step_of = [&](const Numbered& own) { return form->steps[own.number]; };
    std::ranges::transform(axes, steps.begin(), step_of);
    std::ranges::transform(batches, steps.begin() + first_batch, step_of);
    form->steps = steps;
  }
  transform.axes.resize(axes.size());
  transform.batches.resize(batches.size());
  std::ranges::transform(axes, transform.axes.begin(), &Numbered::axis);
  std::ranges::transform(batches, transform.batches.begin(), &Numbered::axis);
  follow_leaders(transform, job.expressions);
}

}  // namespace onetrip
