#include "bench/runner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <iostream>

#include "bench/exit_guard.hpp"
#include "bench/fresh_process.hpp"
#include "core/errors.hpp"
#include "fftmath/bits.hpp"

namespace cufft_bench {
namespace {

// Version 1.8 brought this function together with the suffix of --benchmark_min_time, which 1.7 rejects.
template <class State>
constexpr bool wants_time_suffix = requires(State state) { state.SkipWithMessage(""); };

class Runner final : public benchmark::BenchmarkReporter {
 public:
  Runner(const Options& options, std::span<const Case> cases, Device& device, Json context, Report& report)
      : options_(options),
        cases_(cases),
        device_(device),
        context_(std::move(context)),
        report_(report),
        measurer_(device, options.method),
        states_(cases.size()) {}

  // Google Benchmark enters this for every trial and then for every further repetition.
  void enter(benchmark::State& state, std::size_t index) {
    const Case& current = cases_[index];
    CaseState& own = states_[index];
    const bool failed_before = !own.entries.empty() && own.entries.back().status != Status::ok;
    if (lost_case_ && !failed_before) own.entries.emplace_back().status = Status::failed;
    const bool live = !failed_before && !lost_case_;
    if (live) {
      report_.announce(current);
      measurer_.begin(options_.backend(current.backend), current.problem);
    }

    // An iteration is one execution. All repetitions must count the same, failed ones too, or the library aborts.
    const std::int64_t per_sample = options_.method.executions_per_sample(current.problem);
    if (own.fewest_samples == 0) own.fewest_samples = fewest_samples(per_sample);
    const std::int64_t samples = std::max(own.fewest_samples, ceil_div<std::int64_t>(state.max_iterations, per_sample));
    while (state.KeepRunningBatch(samples * per_sample)) {
      if (live) measurer_.take_samples(samples);
    }
    own.entries.push_back(live ? measurer_.finish() : own.entries.back());

    // The library divides by the iterations, which gives back our median. A huge time ends a failed case's trials.
    const Measurement& result = own.entries.back();
    state.SetIterationTime(result.status == Status::ok ? result.seconds * static_cast<double>(samples * per_sample)
                                                       : 1e9);
    if (live && result.status != Status::ok && !device_.usable()) lost_case_ = index;
  }

  bool ReportContext(const Context& context) override {
    Json all = library_context(context);
    all.update(context_);
    report_.begin(std::move(all));
    return true;
  }

  // A case's repetitions come in one call, and their aggregates in a second.
  void ReportRuns(const std::vector<Run>& runs) override {
    pending_.insert(pending_.end(), runs.begin(), runs.end());
    if (runs.front().repetitions > 1 && runs.front().run_type != Run::RT_Aggregate) return;

    const auto index = static_cast<std::size_t>(runs.front().family_index);
    std::vector<Measurement> entries = std::move(states_[index].entries);
    const auto repetitions = std::span(entries).last(pending_.front().repetitions);
    // A crash in the plan's end belongs to this case. And the process that times a first use needs the memory.
    if (!lost_case_) measurer_.release();
    if (options_.method.whole_cost && repetitions.back().status == Status::ok) {
      const auto times = first_use_in_fresh_process(options_.command_line, cases_[index]);
      for (Measurement& repetition : repetitions) repetition.first_use = times;
    }
    if (lost_case_.value_or(index) == index)
      report_.add(repetitions, case_rows(cases_[index], options_.method, repetitions, pending_));
    pending_.clear();
  }

 private:
  struct CaseState {
    std::int64_t fewest_samples = 0;
    std::vector<Measurement> entries;
  };

  [[nodiscard]] std::int64_t fewest_samples(std::int64_t per_sample) const {
    if (options_.iterations) return ceil_div(*options_.iterations, per_sample);
    return options_.min_seconds ? min_samples : measurer_.default_samples();
  }

  const Options& options_;
  std::span<const Case> cases_;
  Device& device_;
  Json context_;
  Report& report_;
  Measurer measurer_;
  std::vector<CaseState> states_;
  std::vector<Run> pending_;
  // The case that killed the device. The library cannot be stopped, so the rest are run empty and not reported.
  std::optional<std::size_t> lost_case_;
};

// The library calls this for a value that it rejects, and would then exit with 0.
[[noreturn]] void refuse_library_flag() {
  std::cerr << "cufft_bench: a --benchmark_ flag has a bad value; --benchmark_time_unit takes ns, us, ms or s\n";
  std::_Exit(settle_exit_status(2));
}

}  // namespace

void initialise_library(const std::string& program, const Options& options) {
  // Without a time to reach, one trial is enough: we choose how many samples it holds.
  const double min_seconds = std::max(options.min_seconds.value_or(0), 1e-12);
  std::vector<std::string> flags{
      program, fmt::format("--benchmark_min_time={}{}", min_seconds, wants_time_suffix<benchmark::State> ? "s" : ""),
      fmt::format("--benchmark_repetitions={}", options.repetitions),
      // We carry these out ourselves, also where the environment sets them.
      "--benchmark_filter=.", "--benchmark_out=", "--benchmark_format=console", "--benchmark_out_format=json",
      "--benchmark_report_aggregates_only=false", "--benchmark_display_aggregates_only=false"};
  flags.insert(flags.end(), options.library_flags.begin(), options.library_flags.end());
  std::vector<char*> arguments;
  arguments.reserve(flags.size());
  for (std::string& flag : flags) arguments.push_back(flag.data());
  // The library keeps this pointer.
  arguments.front() = const_cast<char*>(program.c_str());

  benchmark::SetDefaultTimeUnit(benchmark::kMicrosecond);
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data(), refuse_library_flag);
  if (count > 1) {
    throw UsageError(fmt::format("unknown flag or bad value in {}; --help lists the flags", arguments[1]));
  }
}

void run_cases(const Options& options, std::span<const Case> cases, Device& device, Json context, Report& report) {
  Runner runner(options, cases, device, std::move(context), report);
  // NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what is registered, and frees it below.
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const auto enter = [&runner, index](benchmark::State& state) { runner.enter(state, index); };
    benchmark::RegisterBenchmark(cases[index].name().c_str(), enter)->UseManualTime();
  }
  // NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
  benchmark::RunSpecifiedBenchmarks(&runner);
  benchmark::ClearRegisteredBenchmarks();
}

}  // namespace cufft_bench
