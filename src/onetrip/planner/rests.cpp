#include "onetrip/planner/rests.hpp"

#include <cmath>

#include "onetrip/planner/factors.hpp"

namespace onetrip {

// They do not bound a window's spectrum, or the imaginary parts that a C2R over several axes discards at its end.
bool may_rest_as_stored(const Transform& transform) {
  const auto may_take_window = [](const Axis& axis) { return largest_prime(axis.length) > largest_windowless_prime; };
  return transform.half_storage() && !transform.convolves() &&
         (transform.course == Course::forward || transform.rank() == 1) &&
         std::ranges::none_of(transform.axes, may_take_window);
}

void note_rests_in_f16(std::vector<Launch>& launches, const Transform& transform) {
  if (!transform.rests_as_stored || transform.precision != Precision::f16) return;
  Word radices = 1;
  Word rested_after = 0;
  for (Launch& launch : launches) {
    for (LaunchPass& pass : launch.passes) {
      for (Stage& stage : pass.tile.stages) {
        radices *= stage.radix;
        stage.rested_after = rested_after;
        if (stage.sink.element == element::f16 && !stage.sink.outermost) stage.rests_after = rested_after = radices;
      }
    }
  }
}

bool rests_in_f16(const Route& route) {
  return std::ranges::any_of(route.all_launches(), [](const Launch* launch) {
    return launch->passes.back().tile.stages.back().rested_after > 0;
  });
}

bool suits_f16(double scale, Word length) {
  return std::abs(scale) >= 1 || std::abs(scale) * static_cast<double>(length) <= 2;
}

}  // namespace onetrip
