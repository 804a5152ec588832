// The ways to do a dense power of two with the kernels that are built ahead, and which is likely the fastest.
#pragma once

#include <optional>

#include "onetrip/powers/kernel.hpp"

namespace onetrip::powers {

// A transform that those kernels may have: in 1-D, or a square image.
struct Dense {
  Kind kind = Kind::c2c;
  Precision precision = Precision::f32;
  Word length = 0;  // in complex points. A real transform is a complex one of half its length
  Word image_width = 0;
  Word batch = 1;
  bool in_place = false;
  Word signal_pitch = 0;  // as in KernelArguments

  [[nodiscard]] Word signal_bytes() const { return length * (precision == Precision::f64 ? 16 : 8); }
};

std::optional<Dense> dense_form(const Transform& transform);

struct Chain {
  std::vector<const Kernel*> kernels;  // a launch each
  // The signals that one run of those launches takes. Fewer than the batch where that bounds the scratch memory.
  Word signals = 0;
  Schedule schedule;  // of the last kernel, if that is fused
  Word scratch_bytes = 0;
  Word counter_bytes = 0;
  Word prefetch_distance = 0;  // in bytes, or 0 where the data is in L2 anyway
  double estimated_microseconds = 0;

  // The second of three passes, or 1. A cluster reads its two as one, in natural order.
  [[nodiscard]] int middle_length() const;
  [[nodiscard]] Word workspace_bytes() const { return scratch_bytes + counter_bytes; }
};

std::string describe(const Chain& chain);

// Every chain that fits the card and needs no more workspace than the data, the likely fastest first.
std::vector<Chain> chains_for(const Dense& dense, const Card& card);

}  // namespace onetrip::powers
