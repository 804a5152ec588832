// The DFT's matrix is symmetric, so any route also runs backwards, from its sink to its source. That makes a C2R of an
// R2C, and the pass that closes a window of the one that opens it. The planner works forwards, and turns the result
// round.
#pragma once

#include <tuple>

#include "onetrip/planner/layouts.hpp"

namespace onetrip {

inline void turn_round(Loop& loop) {
  std::swap(loop.step[sum::source], loop.step[sum::sink]);
  std::swap_ranges(loop.step + sum::source_position, loop.step + sum::source_position + 3,
                   loop.step + sum::sink_position);
}

// Its ends trade places. It is still the same pass, since `backwards` says so.
inline void turn_round(PassShape& shape) {
  std::swap(shape.source, shape.sink);
  for (Loop& loop : shape.others) turn_round(loop);
  for (Loop& loop : shape.groups) turn_round(loop);
  for (Piece& piece : shape.pieces) turn_round(piece.in), turn_round(piece.out), turn_round(piece.real_out);
  shape.backwards = !shape.backwards;
}

inline void turn_round(LaunchPass& pass) {
  for (Loop& loop : pass.tiling.grid) turn_round(loop);
  std::ranges::reverse(pass.tile.stages);
  for (Stage& stage : pass.tile.stages) {
    std::swap(stage.source, stage.sink);
    turn_round(stage.point), turn_round(stage.block);
    for (Loop& loop : stage.loops) turn_round(loop);
    if (stage.operation == operation::from_reals) stage.operation = operation::to_reals;
    if (stage.twiddles != twiddles::none) stage.twiddles = twiddles::after + twiddles::before - stage.twiddles;
  }
}

inline void turn_round(Placement& placement) {
  const auto other_side = [](Place place) {
    if (place.buffer != Buffer::workspace)
      place.buffer = place.buffer == Buffer::input ? Buffer::output : Buffer::input;
    return place;
  };
  for (Window& window : placement.windows) std::swap(window.inputs, window.outputs);
  std::ranges::reverse(placement.launches);
  for (PlacedLaunch& launch : placement.launches) {
    std::ranges::reverse(launch.passes);
    for (PlacedPass& pass : launch.passes)
      std::tie(pass.source, pass.sink) = std::pair(other_side(pass.sink), other_side(pass.source));
  }
}

// The R2C that a C2R undoes.
inline Transform turned_round(Transform transform) {
  transform.course = Course::forward;
  std::swap(transform.expressions[part::before], transform.expressions[part::after]);
  for (auto* axes : {&transform.axes, &transform.batches}) {
    for (Axis& axis : *axes) std::swap(axis.input_stride, axis.output_stride);
  }
  return transform;
}

}  // namespace onetrip
