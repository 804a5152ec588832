// The points of a butterfly through an expression.
//
// An expression knows only the lower half of a real signal's spectrum. At a bin of the upper half, it runs on the
// mirror image and between two conjugations. At an edge bin it runs on both, and like NumPy the way back takes the
// mean.
#pragma once

#include "onetrip/kernels/operands.hpp"

namespace onetrip {

template <int Part>
HOST_DEVICE const Operand& operand_of(const Stage& stage) {
  return Part == part::before ? stage.source : Part == part::between ? stage.filter : stage.sink;
}

// Point j as the expression sees it. With `image`, it is the mirror image of an edge bin, if that needs care.
template <int Part, class Real, class Integer>
HOST_DEVICE Point<Integer> point_of(const Stage& stage, const TileFrame<Real>& tile, const Sums<Integer>& at, int j,
                                    bool image) {
  const Operand& operand = operand_of<Part>(stage);
  const int coordinates = operand.folded() || Part == part::between ? sum::frequency
                          : Part == part::before                    ? sum::source_position
                                                                    : sum::sink_position;
  const unsigned signal = static_cast<unsigned>(at.of[sum::signal]) + tile.arguments.first_signal;
  Point<Integer> point{{}, {}, Terms<unsigned>::at(tile.scope.arguments, signal), true, true};
  if (operand.windowed()) point.exists = lies_before(operand.places, stage, at, j);
  bool mirrored = false;
  if (operand.folded()) {
    const Fold<Integer> fold(operand.folding, stage.point, at, j);
    const bool stands_for_two = stands_for_mirror(operand.folding, stage.point, at, j);
    mirrored = image || !fold.lower;
    point.stores = fold.lower || stands_for_two;
    if (image) point.exists = fold.edge && stands_for_two;
  }
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const Integer base = at.of[coordinates + axis];
    const auto shift = static_cast<Integer>(j * stage.point.step[coordinates + axis]);
    const bool stays = !mirrored || (shift == 0 && base == 0);
    point.base[axis] = stays ? base : static_cast<Integer>(operand.folding.lengths[axis]) - base;
    point.shift[axis] = mirrored ? -shift : shift;
  }
  return point;
}

// The element that the expression `before` starts from, if it has one.
template <auto load, class Real, class Integer>
HOST_DEVICE Complex<Real> fetch_leading(const Stage& stage, const TileFrame<Real>& tile, const Point<Integer>& point) {
  const Operation& operation = table_of(tile.scope).operations[0];
  if (operation.code != given) return {0, 0};
  const Located<Integer> element(tile.scope, operation, point);
  Storage storage = storage_of(operation, stage.source.streams);
  storage.recurs |= stage.source.recurs;
  return element.inside ? load(storage, element.address) : Complex<Real>{0, 0};
}

// `values` brings the leading elements, the bins or the results, and takes what the expression makes of them.
template <int Part, class Real, class Integer>
HOST_DEVICE void express(const Stage& stage, const TileFrame<Real>& tile, const Sums<Integer>& at, int count,
                         Complex<Real>* values) {
  const Operand& operand = operand_of<Part>(stage);
  // Enough loads to share their wait, in few enough registers.
  constexpr int chunk = 64 / sizeof(Complex<Real>);
  UNROLL
  for (int first = 0; first < count; first += chunk) {
    Point<Integer> points[chunk]{};
    Point<Integer> mirrors[chunk]{};
    Complex<Real> own[chunk]{};
    Complex<Real> images[chunk]{};
    bool upper[chunk]{};
    bool has_images = false;
    // Where a window's signal ends, the compiler would peel a loop and leave the rest rolled, with all on the stack.
    unrolled<chunk>([&](auto place) {
      constexpr int i = decltype(place)::value;
      const int j = first + i;
      if (j >= count) return;
      points[i] = point_of<Part>(stage, tile, at, j, false);
      upper[i] = operand.folded() && !Fold<Integer>(operand.folding, stage.point, at, j).lower;
      if (operand.folding.pairs_edges) mirrors[i] = point_of<Part>(stage, tile, at, j, true);
      has_images |= mirrors[i].exists;
      own[i] = Part == part::after && points[i].exists ? finish_result(stage, tile, at, j, values[j]) : values[j];
      images[i] = conjugate(own[i]);
      if (Part != part::before && upper[i]) own[i] = images[i];
    });
    if (has_images) {
      UNROLL
      for (int i = 0; Part == part::before && i < chunk; ++i)
        images[i] = fetch_leading<load_element<Real>>(stage, tile, mirrors[i]);
      evaluate<Part>(tile.scope, operand.streams, mirrors, images);
    }
    evaluate<Part>(tile.scope, operand.streams, points, own);
    UNROLL
    for (int i = 0, j = first; i < chunk; ++i, ++j) {
      if (j >= count) break;
      values[j] = !points[i].exists   ? Complex<Real>{0, 0}
                  : mirrors[i].exists ? hermitian_part(own[i], images[i])
                  : upper[i]          ? conjugate(own[i])
                                      : own[i];
    }
  }
}

}  // namespace onetrip
