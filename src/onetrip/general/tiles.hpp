// How a block of the general kernel holds and transforms lines of one length.
#pragma once

#include "onetrip/general/step.hpp"
#include "onetrip/planner/transform.hpp"

namespace onetrip::general {

struct BlockSize {
  int threads = 0;
  Word shared_bytes = 0;
};

class Tiler {
 public:
  Tiler(int point_bytes, const Card& card) : point_bytes_(point_bytes), card_(card) {}

  // Whether a tile can hold lines of that length, and enough of them for `run_bytes` of each point. The length has no
  // prime factor above `largest_summed_prime`.
  [[nodiscard]] bool fits(Word length, int run_bytes) const;

  // Chooses the width and the stages for the step's length, lines and operands.
  BlockSize tile(Step& step, bool transforms) const;

 private:
  BlockSize lay_out(Step& step, int width, bool transforms) const;
  [[nodiscard]] bool allows(const BlockSize& size) const;

  int point_bytes_;
  Card card_;
};

}  // namespace onetrip::general
