// What each pass of a recipe does to the digits of a position, whatever memory they lie in.
#pragma once

#include "onetrip/planner/recipe.hpp"

namespace onetrip {

struct Digit {
  int axis = 0;  // the batch axes follow the transformed ones
  Word size = 1;
  Word weight = 1;         // in the index along its axis: of a point before its pass, and of a bin after
  Word output_weight = 1;  // where it lies if the data rests in the output. 0 if it has no place there
  Word significance = 1;   // orders the digits of an axis in the workspace
  bool real_bin = false;
};

// A step of `weight` along a digit.
struct Along {
  int digit = -1;
  Word weight = 1;
};

// One dimension of a pass, from the digit that it reads to the one that it writes.
struct Move {
  Word size = 1;
  Along from;
  Along to;
  Word angle = 0;  // for a transformed one: the product of the factors that later passes take
  Word place = 0;
  int real_bin = -1;   // a second digit that it writes, or reads if it closes a window
  Word frequency = 0;  // in a pass that convolves: its weight in a bin of the window

  [[nodiscard]] bool passes_through() const { return from.digit == to.digit; }
};

// A digit of the places in Rader's window, which is place / divisor % size.
struct SlotDigit {
  Word size = 1;
  Word divisor = 1;
  Word stride = 0;  // in the tile

  bool operator==(const SlotDigit&) const = default;
};

// A convolution with a chirp, with a filter, or with the roots of Rader's algorithm.
struct Window {
  Word length = 0;
  Word signal = 0;
  Word inputs = 0;  // these two are fewer than the signal's points for a half spectrum
  Word outputs = 0;
  // The digits of the filter's table from the outermost, each with its size and its weight in a frequency.
  std::vector<std::pair<Word, Word>> table_digits;
  std::vector<SlotDigit> slot_digits{};  // of Rader's, from the outermost
  Word zero_slot = 0;                    // as in Stage

  [[nodiscard]] bool is_raders() const { return !slot_digits.empty(); }
  bool operator==(const Window&) const = default;
};

struct FlowPass {
  std::vector<Move> transformed;
  std::vector<Move> others;
  int window = -1;
  bool enters_window = false;
  bool leaves_window = false;
  std::array<int, 3> folded{-1, -1, -1};  // the digits of the half spectrum that it writes. The last axis is last
};

struct Flow {
  std::vector<Digit> digits;
  std::vector<FlowPass> passes;
  std::vector<std::vector<int>> boundaries;  // the digits that exist before each pass, and after the last
  std::vector<Window> windows;
};

// `transform` is not a C2R.
Flow flow_of(const Transform& transform, const Recipe& recipe);

}  // namespace onetrip
