// Parts of a case's true output, computed on the host in a higher precision than the case's own.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/problem.hpp"
#include "fftmath/complex.hpp"

namespace cufft_bench {

struct Reference {
  // Points are numbered through the batch, as if each signal were complex, whole and contiguous.
  std::vector<std::int64_t> indices;
  std::vector<Complex<long double>> values;

  void add(std::int64_t index, const Complex<long double>& value);
  // Every point of a short signal, and random ones of a long one.
  void add_signal(const Problem& problem, std::int64_t signal,
                  const std::function<Complex<long double>(std::int64_t point)>& value_at);
};

// From the first to the last where they are short, and otherwise the last alone.
std::vector<std::int64_t> sampled_signals(const Problem& problem);

Reference transform_reference(const Problem& problem);

}  // namespace cufft_bench
