// The digits of a tile, and the order in which its stages transform them.
#pragma once

#include "onetrip/planner/pass_shape.hpp"

namespace onetrip {

// One index of the tile.
struct TileDigit {
  Word radix = 0;  // 0 if it is not transformed
  Word size = 1;   // in shared memory
  int piece = -1;
  Word weight = 0;  // among the points of its axis
  Loop in{};        // its steps at the source
  Loop out{};       // and at the sink
  Word shared = 0;
  Word table = 0;
  Loop bin{};            // and among the bins of a convolution
  bool cyclic = false;   // it is a digit of Rader's window, and `weight` is among the places of that
  bool coprime = false;  // as in WindowRadix
};

struct TileDigits {
  std::vector<TileDigit> all;
  std::vector<TileDigit> early;  // as a block holds them until a late exchange
  std::size_t dealt = 0;         // the digit whose bins a cluster deals out
  int prime = -1;                // the digit that takes Rader's algorithm
  std::vector<int> order;        // the digit of each stage
  int middle = -1;               // the stage that multiplies by a filter
};

// `inside` is the tile's share of the dimensions that are not transformed.
TileDigits digits_of(const PassShape& shape, const std::vector<Loop>& inside, const Sharing& sharing,
                     int largest_radix);

}  // namespace onetrip
