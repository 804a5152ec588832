// The input or the output of a transform on the card, and what accelerate's own kernels do to it.
#pragma once

#include "interpose/accelerate/scratch.hpp"
#include "onetrip/onetrip.h"

namespace cufft_bench::interpose {

struct Values;

// What launches a kernel throws Declined if it cannot.
class Side {
 public:
  static Side input_of(const onetrip_transform& transform) { return {transform, &onetrip_axis::input_stride}; }
  static Side output_of(const onetrip_transform& transform) { return {transform, &onetrip_axis::output_stride}; }

  // To the end of the last value. A program's buffer need not hold the gap after it.
  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] std::int64_t rows() const;

  // Of an input: noise, and the same each time. A C2R's is not Hermitian.
  void fill(void* data, CUstream stream) const;

  // Turns a C2R's input into one on which NumPy's C2R gives what a packing C2R (see trial.hpp) gives on the original.
  void mix_edges(void* spectrum, CUstream stream) const;
  // The way back, to rounding.
  void unmix_edges(void* spectrum, CUstream stream) const;

  // In the L2 norm, relative to `theirs`, over the values that are finite there. Infinite if one of ours is not.
  // It waits for the stream.
  [[nodiscard]] double difference(void* ours, void* theirs, const Pool& pool, CUstream stream) const;

 private:
  using Stride = std::int64_t onetrip_axis::*;

  Side(const onetrip_transform& transform, Stride stride) : transform_(transform), stride_(stride) {}

  [[nodiscard]] Values values_at(void* data) const;

  const onetrip_transform& transform_;
  Stride stride_;
};

}  // namespace cufft_bench::interpose
