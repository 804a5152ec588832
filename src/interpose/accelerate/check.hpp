// `accelerate --check`: both libraries on the program's own data.
#pragma once

#include "interpose/accelerate/takeover.hpp"

namespace cufft_bench::interpose {

// Notes their difference in the ledger. The program gets cuFFT's result, and this returns its status.
int run_both(const Substitute& substitute, bool mixes_edges, const Execution& execution, const Pool& pool);

}  // namespace cufft_bench::interpose
