// The cases of a conformance run.
#pragma once

#include "core/sweep.hpp"

namespace cufft_bench {

// Gives each axis that the user left open its values for conformance: small sizes, odd batches, and every variant.
// A list of whole cases stays as it is.
void widen_for_conformance(Sweep& sweep);

// Drops each case whose layout leaves no gap at its size, where the contiguous one is there too.
void drop_layouts_without_gaps(std::vector<Case>& cases);

}  // namespace cufft_bench
