#include "backends/backend.hpp"

#include "core/errors.hpp"
#include "fftmath/bits.hpp"

namespace cufft_bench {

void require_power_of_two(const Problem& problem) {
  if (problem.length < 2 || !is_power_of_two(problem.length)) {
    throw Unsupported("the length must be a power of two, from 2 up");
  }
}

}  // namespace cufft_bench
