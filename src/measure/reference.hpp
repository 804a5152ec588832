// Parts of a case's true output, computed on the host in a higher precision than the case's own.
#pragma once

#include <cstdint>
#include <vector>

#include "core/problem.hpp"
#include "fftmath/complex.hpp"

namespace cufft_bench {

// Evenly spaced points of the output: `values[m]` belongs at index `first + m * stride` of the batch.
struct Comb {
  std::int64_t first = 0;
  std::int64_t stride = 1;
  std::vector<Complex<long double>> values;
};

// Whole signals from the first to the last where they are short, and otherwise bins of the last signal.
std::vector<Comb> reference_output(const Problem& problem);

}  // namespace cufft_bench
