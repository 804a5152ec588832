#include "bench/rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "build_info.hpp"
#include "workloads/workload.hpp"

namespace cufft_bench {
namespace {

using Run = benchmark::BenchmarkReporter::Run;

// Samples carry no more precision than this, and would triple the file's size with it.
double to_six_digits(double value) { return std::stod(fmt::format("{:.6g}", value)); }

Json library_keys(const Run& run) {
  const bool aggregate = run.run_type == Run::RT_Aggregate;
  const bool percentage = aggregate && run.aggregate_unit == benchmark::kPercentage;
  Json row{{"name", run.benchmark_name()},
           {"family_index", run.family_index},
           {"per_family_instance_index", run.per_family_instance_index},
           {"run_name", run.run_name.str()},
           {"run_type", aggregate ? "aggregate" : "iteration"},
           {"repetitions", run.repetitions}};
  if (!aggregate) row["repetition_index"] = run.repetition_index;
  row["threads"] = run.threads;
  if (aggregate) {
    row["aggregate_name"] = run.aggregate_name;
    row["aggregate_unit"] = percentage ? "percentage" : "time";
  }
  row["iterations"] = run.iterations;
  row["real_time"] = percentage ? run.real_accumulated_time : run.GetAdjustedRealTime();
  row["cpu_time"] = percentage ? run.cpu_accumulated_time : run.GetAdjustedCPUTime();
  row["time_unit"] = benchmark::GetTimeUnitString(run.time_unit);
  // The coefficient of variation of zeros.
  for (const char* key : {"real_time", "cpu_time"}) {
    if (!std::isfinite(row[key].get<double>())) row[key] = 0.0;
  }
  return row;
}

void add_facts(Json& context, const Facts& facts) {
  for (const auto& [key, value] : facts) context[key] = std::visit([](const auto& fact) { return Json(fact); }, value);
}

// What the name says, and what follows from it, so that no reader has to take a name apart.
void add_identity(Json& row, const Case& measured, const Method& method) {
  const Problem& problem = measured.problem;
  row["family"] = problem.family();
  row["shape"] = std::vector(problem.shape.axes.end() - problem.shape.rank, problem.shape.axes.end());
  row["axes"] = problem.axis_numbers();
  row["batch"] = problem.batch;
  row["precision"] = word(problem.precision);
  row["direction"] = word(problem.direction);
  row["placement"] = word(problem.placement);
  row["layout"] = to_string(problem.layout);
  row["backend"] = measured.backend;
  row["input_bytes"] = problem.input_bytes();
  row["footprint_bytes"] = method.footprint_bytes(problem);
}

void mark_error(Json& row, const Measurement& failure) {
  row["iterations"] = 0;
  row["real_time"] = 0.0;
  row["cpu_time"] = 0.0;
  row["error_occurred"] = true;
  row["error_message"] = fmt::format("{}: {}", word(failure.status), failure.reason);
  row["status"] = word(failure.status);
  row["reason"] = failure.reason;
}

// The keys that follow from a time, and those that all repetitions share.
void add_metrics(Json& row, const Problem& problem, const Measurement& measurement, double seconds) {
  row["gflops"] = workload_of(problem.kind).transforms * problem.flops() / seconds / 1e9;
  row["bytes_per_second"] = problem.moved_bytes() / seconds;
  row["copy_ratio"] = seconds / measurement.copy_seconds;
  if (measurement.copy_is_unreliable) row["copy_ratio_unreliable"] = true;
  row["rel_error"] = measurement.rel_error;
  row["plan_ms"] = measurement.plan_seconds * 1e3;
  row["workspace_bytes"] = measurement.workspace_bytes;
  if (!measurement.route.empty()) row["route"] = measurement.route;
  if (measurement.module_seconds) row["module_load_ms"] = *measurement.module_seconds * 1e3;
  if (const auto& times = measurement.first_use) {
    row["first_plan_ms"] = times->first_plan_seconds * 1e3;
    row["later_plan_ms"] = times->later_plan_seconds * 1e3;
    row["first_execution_ms"] = times->first_execution_seconds * 1e3;
  }
  if (const auto& times = measurement.transfers) {
    row["pageable_total_ms"] = times->pageable_seconds * 1e3;
    row["pinned_total_ms"] = times->pinned_seconds * 1e3;
  }
  if (measurement.joules) row["joules_per_transform"] = *measurement.joules / static_cast<double>(problem.batch);
}

void add_samples(Json& row, const Measurement& measurement, double units_per_second) {
  row["noise"] = measurement.noise;
  for (const double seconds : measurement.samples) row["samples"].push_back(to_six_digits(seconds * units_per_second));
  const Conditions& conditions = measurement.conditions;
  if (conditions.sm_clock_mhz) row["sm_clock_mhz"] = *conditions.sm_clock_mhz;
  if (conditions.throttling) row["throttling"] = fmt::format("{}", fmt::join(*conditions.throttling, ","));
  if (conditions.other_processes) row["other_processes"] = *conditions.other_processes;
  if (measurement.ungated_samples > 0) row["ungated_samples"] = measurement.ungated_samples;
}

}  // namespace

Json library_context(const benchmark::BenchmarkReporter::Context& context) {
  std::ostringstream text;
  benchmark::JSONReporter reporter;
  reporter.SetOutputStream(&text);
  reporter.ReportContext(context);
  reporter.Finalize();
  const Json document = Json::parse(text.str(), nullptr, false);
  if (document.is_discarded()) throw std::runtime_error("--benchmark_context or the program's path is not UTF-8 text");
  return document.at("context");
}

Json our_context(const Options& options, const Device& device, const Facts& ceilings) {
  Json context{{"schema_version", "1"}, {"complete", false}, {"device", word(options.device)}};
  add_facts(context, device.facts());
  add_facts(context, ceilings);
  for (const Backend& backend : options.backends) {
    if (!backend.version.empty()) context[fmt::format("{}_version", backend.name)] = backend.version;
  }
  for (const auto& [backend, file, version] : options.plugins) {
    context[fmt::format("plugin_{}_file", backend.name)] = file.string();
    if (!version.empty()) context[fmt::format("plugin_{}_version", backend.name)] = version;
  }
  context.update({{"timing", word(options.method.timing)},
                  {"cache", word(options.method.cache)},
                  {"version", build_info::version},
                  {"commit", build_info::commit},
                  {"host_compiler", build_info::host_compiler},
                  {"cuda_compiler", build_info::cuda_compiler},
                  {"cuda_architectures", build_info::cuda_architectures},
                  {"build_type", build_info::build_type},
                  {"command_line", fmt::format("{}", fmt::join(options.command_line, " "))}});
  return context;
}

std::vector<Json> case_rows(const Case& measured, const Method& method, std::span<const Measurement> repetitions,
                            std::span<const Run> runs) {
  const Problem& problem = measured.problem;
  // The statuses are declared from best to worst.
  const Measurement& worst = *std::ranges::max_element(repetitions, {}, &Measurement::status);
  std::vector<Json> rows;
  for (const Run& run : runs) {
    Json row = library_keys(run);
    add_identity(row, measured, method);
    if (worst.status != Status::ok) {
      if (is_aggregate(row)) continue;
      mark_error(row, worst);
    } else {
      row["status"] = word(Status::ok);
      row["reason"] = "";
      const double units_per_second = benchmark::GetTimeUnitMultiplier(run.time_unit);
      if (!is_aggregate(row)) {
        const Measurement& measurement = repetitions[run.repetition_index];
        add_metrics(row, problem, measurement, measurement.seconds);
        add_samples(row, measurement, units_per_second);
      } else if (run.aggregate_name == "mean" || run.aggregate_name == "median") {
        add_metrics(row, problem, repetitions.back(), run.GetAdjustedRealTime() / units_per_second);
      }
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace cufft_bench
