// A pass between two arrays with known strides, and its division into tiles.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "onetrip/planner/recipe.hpp"

namespace onetrip {

constexpr Word round_up(Word value, Word unit) { return (value + unit - 1) / unit * unit; }

inline Word element_bytes(const Operand& operand, int point_bytes) {
  if (operand.expressed()) return operand.expression.leading_bytes;
  return (operand.element == element::native ? point_bytes : 4) / (operand.real ? 2 : 1);
}

// What a pass transforms of one axis.
struct Piece {
  Word length = 1;
  Word weight = 1;  // the product of what later passes take of the axis
  Loop in{};        // the steps of one point
  Loop out{};       // of one bin, or of `real_radix` bins
  int real_radix = 0;
  Loop real_out{};
  // The factor that takes Rader's algorithm, and the length of its window.
  Word prime = 1;
  Word window = 0;

  // The points that a tile holds of it.
  [[nodiscard]] Word bins() const {
    return (real_radix > 0 ? length / real_radix * (real_radix / 2 + 1) : length) / prime * (window + 1);
  }
};

// It is stated from points to bins. One that runs backwards is turned round once its stages are made.
struct PassShape {
  std::vector<Piece> pieces;
  std::vector<Loop> others;
  std::vector<Loop> groups;  // over the groups of a joined launch
  Word group_limit = 0;      // where the last group is smaller. It takes the first bound
  Operand source{};
  Operand sink{};
  int point_bytes = 8;
  Word large_tile_element = element::native;
  bool convolves = false;
  bool backwards = false;
  bool in_place = false;  // whether it is the only pass of a transform in place
  Operand filter{};
  bool open_ended = false;      // whether the outermost loop's count is to be no part of the Program
  bool copies_in_bulk = false;  // whether the card can, and a block has only one tile
  bool wide = false;            // whether an expression needs 64 bits

  // The twiddles between two stages can follow the one or precede the other, where they cost less. A pass that runs
  // backwards has them there anyway, and one that leaves a part of an axis must apply that part's itself.
  [[nodiscard]] bool twiddles_ahead() const {
    return !backwards &&
           std::ranges::all_of(pieces, [](const Piece& piece) { return piece.weight * piece.prime == 1; });
  }
  [[nodiscard]] Word bytes(const Operand& operand) const { return element_bytes(operand, point_bytes); }
};

// A digit whose values are dealt out to the blocks of a cluster.
struct Dealt {
  int radix = 0;
  int each = 0;
  int bound = 0;  // if the last block gets fewer
};

// How a cluster shares a tile. One stage sends each bin of its digit to a block, which does the rest with it.
// A convolution's last stage fetches them back.
struct Sharing {
  int blocks = 1;
  int piece = 0;
  Dealt bins{};
  // If the second stage sends: the radix of the first, and the third digit, by which the blocks share the tile till
  // then.
  int earlier_radix = 0;
  Dealt points{};

  [[nodiscard]] bool late() const { return earlier_radix > 0; }
  [[nodiscard]] std::size_t sender() const { return late() ? 1 : 0; }
};

struct Tiling {
  Sharing sharing;
  std::vector<Loop> inside;  // the tile's share of the dimensions that are not transformed
  std::vector<Loop> grid;
  std::array<Word, bounds> limits{};  // 0 where no tile overhangs
  Word points = 1;                    // in one block
  Word mirrored_tiles = 1;            // as in Pass
  Word group_tiles = 1;
  Word tiles = 1;

  // The rows or columns that lie side by side in a tile.
  [[nodiscard]] Word width() const {
    Word product = 1;
    for (const Loop& loop : inside) product *= loop.count;
    return product;
  }
};

Tiling tiling_of(const PassShape& shape, const PassRecipe& choice);

// The elements between neighbours along a loop. `side` is sum::source, sum::sink or sum::filter.
inline Word stride_of(const Loop& loop, int side, const Operand& operand) {
  Word stride = loop.step[side];
  for (int axis = 0; operand.folded() && axis < 3; ++axis)
    stride += loop.step[sum::frequency + axis] * operand.folding.strides[axis];
  return std::abs(stride);
}

inline Word own_butterflies(const Stage& stage) { return (stage.butterflies + stage.blocks - 1) / stage.blocks; }

inline Loop scaled(Loop loop, Word factor, Word count) {
  for (Word& step : loop.step) step *= factor;
  loop.count = count;
  return loop;
}

// Those that do not move on that side come last.
void sort_by_stride(std::vector<Loop>& loops, int side, const Operand& operand);

// Joins each loop that only carries on the one before, and drops those that run once.
void merge_loops(std::vector<Loop>& loops);

}  // namespace onetrip
