// The result format: Google Benchmark's JSON with our keys added.
#pragma once

#include <benchmark/benchmark.h>

#include <nlohmann/json.hpp>
#include <span>
#include <vector>

#include "bench/options.hpp"
#include "timing/measurer.hpp"

namespace cufft_bench {

using Json = nlohmann::ordered_json;

// The keys that Google Benchmark itself writes, --benchmark_context included.
Json library_context(const benchmark::BenchmarkReporter::Context& context);

Json our_context(const Options& options, const Device& device, const Facts& ceilings);

// A row for each repetition, then the aggregates. If any repetition is not ok, all rows are errors and there are no
// aggregates: a plan that was wrong once has no time.
std::vector<Json> case_rows(const Case& measured, const Method& method, std::span<const Measurement> repetitions,
                            std::span<const benchmark::BenchmarkReporter::Run> runs);

inline bool is_aggregate(const Json& row) { return row.at("run_type") == "aggregate"; }

}  // namespace cufft_bench
