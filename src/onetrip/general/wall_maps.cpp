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
  // Makhoul's order: 0 2 4 5 3 1.
  const auto evens_then_odds = [&](bool alternates, Run turn, Word turn_parts) {
    return WallMap{n, {{0, 2}, {}}, {}, true, alternates, turn, turn_parts};
  };
  // Bin k holds the modes k and n - k.
  const auto pairs_of_modes = [&](bool negates, double first_weight) {
    return WallMap{n,           {mode(0, 1), mode(n, -1)}, {false, negates}, false, false, {0, 1}, 4 * n, {!sine, sine},
                   first_weight};
  };
  switch (axis.kind) {
    // Of a signal whose second half is 0, the real parts are sums of cosines, and the imaginary ones of sines.
    case Kind::dct1:
      return {.periodic = {.length = 2 * (n - 1), .kind = Kind::real},
              .source = {.length = n, .parts = {{0, 1}, {}}, .weights_end = {true, true}, .end_weight = root / 2},
              .sink = {.length = n, .parts = {{0, 1}, {}}, .weights_end = {true, true}, .end_weight = 1 / root}};
    case Kind::dst1:
      return {.periodic = {.length = 2 * (n + 1), .kind = Kind::real},
              .source = {.length = n, .parts = {{-1, 1}, {}}},
              .sink = {.length = n, .parts = {{}, {-1, 1}}, .negates = {false, true}}};
    case Kind::dct2:
    case Kind::dst2:
      return {.periodic = {.length = n, .kind = Kind::real},
              .source = evens_then_odds(sine, {}, 0),
              .sink = pairs_of_modes(true, 1 / root)};
    case Kind::dct3:
    case Kind::dst3:
      return {{.length = n, .kind = Kind::real},
              Course::backward,
              1,
              pairs_of_modes(false, root),
              evens_then_odds(sine, {}, 0)};
    default: break;
  }
  // The first twiddle lacks a quarter of a turn, which centres it on 1. The far wall changes a cosine's sign.
  if (n % 2 == 1) {
    return {.periodic = {n},
            .source = evens_then_odds(!sine, {-n, 2}, 4 * n),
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
