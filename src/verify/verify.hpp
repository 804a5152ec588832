// Decides whether an output is right.
#pragma once

#include <stdexcept>

#include "verify/truth.hpp"

namespace cufft_bench {

struct WrongOutput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Returns the relative L2 error against `reference`. Throws WrongOutput if that is too large or NaN, or if any
// signal of the batch fails its checksum.
double verify(const Truth& truth, const Problem& problem, const Reference& reference, const void* output, Queue queue);

}  // namespace cufft_bench
