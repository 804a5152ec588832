// The cases that a command line selects.
#pragma once

#include <string>
#include <vector>

#include "bench/options.hpp"

namespace cufft_bench {

// The name as Google Benchmark filters and reports it.
std::string run_name(const Case& selected);

// The sweep's cases that the filter matches. If none, throws UsageError with the flags that would make it match.
std::vector<Case> select_cases(const Options& options);

}  // namespace cufft_bench
