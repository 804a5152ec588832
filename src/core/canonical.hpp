// One name for transforms that read and write the same elements.
#pragma once

#include "core/problem.hpp"

namespace cufft_bench {

// The plainest problem with the same axes and strides: all axes transformed if it can be, then one layout for both
// sides, and a named form before numbers. The problem must be valid.
Problem canonical(const Problem& problem);

// What a user's spelling stands for. It is canonical, except that a simple layout of a whole shape keeps its name
// even where it leaves no gap, since stored results have that name. Throws UsageError if it is not valid.
Problem as_named(const Problem& problem);

}  // namespace cufft_bench
