// What the general kernel is told. A step is one launch: it loads lines of points through one operand, transforms each
// line, and stores it through another. With a third operand it multiplies, and transforms again.
#pragma once

#include "fftmath/twiddles.hpp"
#include "onetrip/kernels/program.hpp"

namespace onetrip::general {

inline constexpr int max_line_axes = 12;
inline constexpr int max_step_stages = 8;
// A thread keeps so many points in registers while a stage moves them within the tile.
inline constexpr int held_points = 16;
// Larger radices are primes, which are summed in a loop, for so many pairs of bins at a time.
inline constexpr int largest_butterfly = 16;
inline constexpr int summed_pairs = 4;
inline constexpr int largest_summed_prime = 127;

template <class Real>
inline constexpr int most_threads = sizeof(Real) == sizeof(float) ? 1024 : 512;

// Exact while the numerator times the divisor is under 2^31.
struct Divisor {
  unsigned value = 1;
  unsigned reciprocal = (1U << 31) + 1;

  static Divisor by(Word value) {
    return {static_cast<unsigned>(value), static_cast<unsigned>((1U << 31) / value + 1)};
  }
  [[nodiscard]] HOST_DEVICE unsigned into(unsigned numerator) const {
    return static_cast<unsigned>(std::uint64_t{2 * numerator} * reciprocal >> 32);
  }
};

// Which elements make the value at a position. Real signals have 2 `period` points in the last two.
enum class Map : std::uint8_t {
  direct,
  folded,     // a half spectrum of `period` bins in all: the upper ones are conjugates of the lower
  tangled,    // from a half spectrum, that of the signal's points taken in pairs as complex numbers
  untangled,  // the way back
};

// The number start + m step, at position m.
struct Run {
  Word start = -1;
  Word step = 0;

  [[nodiscard]] HOST_DEVICE Word at(Word position) const { return start + position * step; }
};

// How the real elements of an axis with walls make the values at one end of its Fourier transform. See wall_maps.hpp.
struct WallMap {
  Word length = 0;
  Run parts[2]{};  // the elements of a value's two parts. One outside the axis reads as 0, and is not written
  bool negates[2]{};
  bool folds = false;  // whether elements past the end come back from the far wall
  bool negates_folded = false;
  // With `turn_parts`, the value is multiplied by exp(-2 pi i turn / turn_parts), which is within a quarter turn of 1.
  Run turn{};
  Word turn_parts = 0;
  bool weights_end[2]{};  // whether the first element, and the last, is multiplied by `end_weight`
  double end_weight = 1;
};

// What a value is multiplied by.
enum class Factor : std::uint8_t {
  none,
  twiddle,  // `turn` times the line's first position and the point's number
  chirp,    // `turn` times the square of the position's distance from the nearer end of `window`
};

// What an operand needs beyond whole complex elements, a sign and a scale. Loads and stores are built for a few
// combinations, since asking about each would cost more than the transform.
namespace need {
enum : std::uint8_t { range = 1, map = 2, factor = 4, parts = 8, all = 15, walls = 16 };
}

// How the threads share a tile's loads or stores. They stand in rows of `side`, across lines or along points, and then
// each moves on by so many lines or points.
struct Walk {
  Divisor side;
  int rows = 1;
  int lines = 0;
  int points = 0;
};

// One end of a step. Point j of a line has the position j * `weight` + the line's first position.
struct Operand {
  char* address = nullptr;  // with none, every element is 1
  Word stride = 0;          // in bytes, from one position to the next
  Word weight = 1;
  Word point_stride = 0;               // the product of those two
  Word line_strides[max_line_axes]{};  // in bytes, to the line's first position
  Word line_weights[max_line_axes]{};  // in positions

  // Only the positions before this one have elements. The others read as zero, and are not written.
  Word last = 0;
  Word last_imaginary = 0;  // the same, or 0 for real data
  Word gap = 0;             // in bytes, from a real part to its imaginary part
  std::uint8_t element = element::native;

  // With walls, `stride` only guides the walk. A value's parts lie where the map says, in elements `gap` apart.
  WallMap walls;
  Angle wall_turn;

  Map map = Map::direct;
  Word period = 0;
  Angle tangle;
  Factor factor = Factor::none;
  Word window = 0;
  Angle turn;
  bool conjugates = false;  // a sink does, before its factor
  double sign = 1;          // of the imaginary parts in memory. -1 at both ends makes a transform its inverse
  double scale = 1;         // of a sink

  int points = 1;       // of a line, past which no line has any
  bool across = false;  // whether neighbouring lines are nearer in memory than neighbouring points
  Walk walk;
  std::uint8_t needs = 0;  // of `need`
};

// Where a tile's points lie in shared memory between two stages. A point's number is split as `low` + span * `high`,
// where the span is the product of the radices so far.
struct Spacing {
  int line = 0;
  int low = 0;
  int high = 0;
};

struct StepStage {
  int radix = 1;
  Divisor span;
  Divisor butterflies;  // of the whole tile
  int rest = 1;         // the product of the later radices
  double turn = 0;      // of the twiddles, for each `high`
  Angle exact_turn;
  Spacing from;
  Spacing to;
};

// A line's place in one operand.
struct alignas(16) Line {
  Word offset;  // in bytes
  Word position;
};

struct Step {
  Word lines = 1;
  int line_axes = 0;
  Word line_counts[max_line_axes]{};  // from the axis that changes fastest

  int length = 1;
  Divisor width;  // the lines in a tile
  Spacing ends;   // before the first stage and after the last: there `low` and `high` are alike
  int stage_count = 0;
  StepStage stages[max_step_stages];

  // In bytes into shared memory, after the tile.
  int lines_at = 0;
  int roots_at = 0;

  bool filters = false;
  Operand source;
  Operand sink;
  Operand filter;
};

}  // namespace onetrip::general
