// Runs cases under Google Benchmark, which decides their order, repetitions and aggregates.
#pragma once

#include <span>
#include <string>

#include "bench/report.hpp"

namespace cufft_bench {

// Hands Google Benchmark its flags. Throws UsageError for those it does not take.
// `program` must outlive the run.
void initialise_library(const std::string& program, const Options& options);

// `context` holds our keys. If a case kills the device, it is the last to be reported.
void run_cases(const Options& options, std::span<const Case> cases, Device& device, Json context, Report& report);

}  // namespace cufft_bench
