#include "onetrip/general/wall_maps.hpp"

#include <numbers>

namespace onetrip {

using general::Run;
using general::WallMap;

// A sine transform of type 2 or 4 is the cosine transform of alternating points, in reverse. Type 3 is the transpose
// of type 2.
WallMaps wall_maps_of(const Axis& axis, bool orthogonalizes) {
  const Word n = axis.length;
  const bool sine = axis.kind >= Kind::dst1;
  const double root = orthogonalizes ? std::numbers::sqrt2 : 1;
  const auto mode = [&](Word start, Word step) { return sine ? Run{n - 1 - start, -step} : Run{start, step}; };
  const Kind cosine = sine ? static_cast<Kind>(static_cast<Word>(axis.kind) - 4) : axis.kind;
  // Of a signal whose second half is 0, the real parts are sums of cosines, and the imaginary ones of sines.
  if (axis.kind == Kind::dct1) {
    return {.periodic = {.length = 2 * (n - 1), .kind = Kind::real},
            .source = {.length = n, .parts = {{0, 1}, {}}, .weights_end = {true, true}, .end_weight = root / 2},
            .sink = {.length = n, .parts = {{0, 1}, {}}, .weights_end = {true, true}, .end_weight = 1 / root}};
  }
  if (axis.kind == Kind::dst1) {
    return {.periodic = {.length = 2 * (n + 1), .kind = Kind::real},
            .source = {.length = n, .parts = {{-1, 1}, {}}},
            .sink = {.length = n, .parts = {{}, {-1, 1}}, .negates = {false, true}}};
  }
  // Makhoul's order: 0 2 4 5 3 1.
  WallMap points{.length = n, .parts = {{0, 2}, {}}, .folds = true, .negates_folded = sine};
  if (cosine != Kind::dct4) {
    const bool third = cosine == Kind::dct3;
    // Bin k holds the modes k and n - k.
    const WallMap modes{.length = n,
                        .parts = {mode(0, 1), mode(n, -1)},
                        .negates = {false, !third},
                        .turn = {0, 1},
                        .turn_parts = 4 * n,
                        .weights_end = {!sine, sine},
                        .end_weight = third ? root : 1 / root};
    const Axis reals{.length = n, .kind = Kind::real};
    return third ? WallMaps{reals, Course::backward, 1, modes, points}
                 : WallMaps{reals, Course::forward, 2, points, modes};
  }
  if (n % 2 == 1) {
    // The far wall changes a cosine's sign. This twiddle lacks a quarter of a turn, which centres it on 1.
    points.negates_folded = !sine, points.turn = {-n, 2}, points.turn_parts = 4 * n;
    return {.periodic = {n},
            .source = points,
            .sink = {.length = n, .parts = {{}, mode(0, 1)}, .turn = {1, 2}, .turn_parts = 8 * n}};
  }
  // Here each twiddle lacks an eighth. Together they swap the two parts.
  return {.periodic = {n / 2},
          .source = {.length = n,
                     .parts = {{0, 2}, {n - 1, -2}},
                     .negates = {false, sine},
                     .turn = {1 - n, 4},
                     .turn_parts = 8 * n},
          .sink = {.length = n, .parts = {mode(n - 1, -2), mode(0, 2)}, .turn = {-n, 4}, .turn_parts = 8 * n}};
}

Kind inverse_of(Kind kind) {
  switch (kind) {
    case Kind::dct2: return Kind::dct3;
    case Kind::dct3: return Kind::dct2;
    case Kind::dst2: return Kind::dst3;
    case Kind::dst3: return Kind::dst2;
    default: return kind;
  }
}

}  // namespace onetrip
