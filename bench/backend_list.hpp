// --list_backends.
#pragma once

#include <string>

#include "bench/options.hpp"

namespace cufft_bench {

// Those of the chosen device, as one line of JSON.
std::string backend_list(const Options& options);

}  // namespace cufft_bench
