// Parts of a case's true output, computed on the host in a higher precision than the case's own.
#pragma once

#include <cstdint>
#include <vector>

#include "core/problem.hpp"
#include "fftmath/complex.hpp"

namespace cufft_bench {

struct Reference {
  // Points are numbered through the batch, as if each signal were complex, whole and contiguous.
  std::vector<std::int64_t> indices;
  std::vector<Complex<long double>> values;

  void add(std::int64_t index, Complex<long double> value) {
    indices.push_back(index);
    values.push_back(value);
  }
};

// Whole signals from the first to the last where they are short, and otherwise points of the last signal.
Reference reference_output(const Problem& problem);

}  // namespace cufft_bench
