// Rows as CSV: Google Benchmark's columns, then ours.
#pragma once

#include <string>

#include "bench/rows.hpp"

namespace cufft_bench {

std::string csv_heading();
std::string csv_line(const Json& row);

}  // namespace cufft_bench
