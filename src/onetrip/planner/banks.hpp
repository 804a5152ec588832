// Strides for an array in shared memory that keep the threads of a warp in different banks.
#pragma once

#include <vector>

#include "onetrip/kernels/program.hpp"

namespace onetrip {

// The digits along which neighbouring threads run, the fastest first.
using Lanes = std::vector<int>;

// `sizes` starts with the innermost digit. The last of the result is the array's extent, at most `most_points`
// unless the dense array is larger.
std::vector<Word> padded_strides(const std::vector<Word>& sizes, const std::vector<Lanes>& accesses, int banks,
                                 Word most_points);

}  // namespace onetrip
