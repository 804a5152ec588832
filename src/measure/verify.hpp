// Decides whether an output is the transform of the case's input.
#pragma once

#include <stdexcept>

#include "measure/device.hpp"
#include "measure/reference.hpp"

namespace cufft_bench {

struct WrongOutput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The largest relative L2 error that passes.
double error_tolerance(const Problem& problem);

// Returns the relative L2 error against `reference`. Throws WrongOutput if that is too large or NaN, or if any
// signal of the batch fails its checksum.
double verify(Device& device, const Problem& problem, const Reference& reference, const void* output);

}  // namespace cufft_bench
