// Problems from their names, one at a time or as a file lists them.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "core/problem.hpp"

namespace cufft_bench {

inline constexpr std::size_t max_case_list_bytes = 64 << 20;

// The inverse of problem_name(), in any letter case. A back end and Google Benchmark's suffix may follow, and are
// ignored. Throws UsageError.
Problem parse_problem(std::string_view name);

// One name a line, where # starts a comment. An error names `source` and the line. There is at least one.
std::vector<Problem> parse_case_list(std::string_view text, std::string_view source);

std::vector<Problem> read_case_list(const std::filesystem::path& path);

}  // namespace cufft_bench
