// The cases that --cases names.
#pragma once

#include <filesystem>
#include <vector>

#include "core/problem.hpp"

namespace cufft_bench {

// A list of names, or the JSON of `fftlab record`. Throws UsageError.
std::vector<Problem> read_cases_or_recording(const std::filesystem::path& path);

}  // namespace cufft_bench
