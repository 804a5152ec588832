// A problem as FFTW's guru interface states one: lengths with two strides each, which cover every layout.
#pragma once

#include <cstdint>
#include <vector>

#include "core/problem.hpp"

namespace cufft_bench {

// Each stride is in the elements of its side: real numbers on a real side, also in place.
struct Axis {
  std::int64_t length;
  std::int64_t input_stride;
  std::int64_t output_stride;

  bool operator==(const Axis&) const = default;
};

// One to three, outermost first. In R2C and C2R the last has its real length, and length / 2 + 1 complex elements.
std::vector<Axis> transformed_axes(const Problem& problem);

// The fewest that hold the signals, outermost in the output first: none for one signal, and more than one only
// where some axis of the shape is not transformed. More than two take a layout with gaps as well.
std::vector<Axis> batch_axes(const Problem& problem);

}  // namespace cufft_bench
