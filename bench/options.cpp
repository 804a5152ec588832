#include "bench/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "application_cases.hpp"
#include "backends/backends.hpp"
#include "bench/flags.hpp"
#include "bench/recording.hpp"
#include "core/case_list.hpp"
#include "core/errors.hpp"
#include "core/parse.hpp"
#include "core/sizes.hpp"
#include "workloads/workload.hpp"

namespace cufft_bench {
namespace {

constexpr int max_repetitions = 10'000;

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc{} || stop != end || !(number >= 0)) return std::nullopt;
  return number;
}

void read_device(const Flags& flags, const std::vector<Backend>& backends, Options& options) {
  flags.read("device", [&](const std::string& value) {
    if (const auto ordinal = parse_device(value)) {
      options.ordinal = *ordinal;
    } else {
      options.device = DeviceKind::cpu;
      options.sweep.default_bytes = 16 << 20;
    }
  });

  std::vector<std::string_view> names;
  for (const Backend& backend : backends) {
    if (backend.device != options.device) continue;
    options.backends.push_back(backend);
    names.push_back(backend.name);
    if (backend.runs_by_default) options.sweep.backends.push_back({std::string(backend.name), backend.families});
  }
  flags.read("backends", [&](const std::string& value) {
    if (lower_case(value) == "all") {
      options.sweep.backends.clear();
      for (const Backend& backend : options.backends)
        options.sweep.backends.push_back({std::string(backend.name), backend.families});
      return;
    }
    for (const auto& name : split_list(value)) {
      if (std::ranges::count(names, name) == 0 && std::ranges::count(backends, name, &Backend::name) > 0) {
        throw UsageError(fmt::format("'{}' needs --device={}; this device has {}", name,
                                     options.device == DeviceKind::cpu ? "0" : "cpu", fmt::join(names, ", ")));
      }
    }
    // In our order, so that the library runs first and the others' rows can be compared with it.
    auto chosen = parse_choices(value, names);
    std::ranges::sort(chosen);
    options.sweep.backends.clear();
    for (const std::size_t index : chosen) options.sweep.backends.push_back({std::string(names[index])});
  });
  flags.read("ptx", [&](const std::string& path) {
    if (std::ranges::count(options.sweep.backends, "driver", &BackendChoice::name) == 0) {
      throw UsageError("only the back end `driver` loads PTX; add --backends=driver");
    }
    *std::ranges::find(options.backends, "driver", &Backend::name) = driver_backend_from(path);
  });
}

void read_sweep(const Flags& flags, Sweep& sweep) {
  using Text = const std::string&;
  sweep.default_sizes = default_sizes;
  flags.read("sizes", [&](Text value) { sweep.sizes = parse_sizes(value); });
  flags.read("sweep", [&](Text value) {
    if (!sweep.sizes.empty()) throw UsageError("--sizes sets the sizes too; give one");
    const std::vector<NamedSweep> names = parse_words<NamedSweep>(value);
    for (const NamedSweep name : names) std::ranges::copy(sizes_of(name), std::back_inserter(sweep.sizes));
    if (std::ranges::count(names, NamedSweep::applications) > 0) {
      sweep.listed = parse_case_list(application_cases, "applications");
    }
    if (names == std::vector{NamedSweep::quick}) sweep.default_bytes /= 16;
  });
  flags.read("axes", [&](Text value) { sweep.axes = parse_axes(value); });
  flags.read("batches", [&](Text value) { sweep.batches = parse_counts(value); });
  flags.read("bytes", [&](Text value) { sweep.bytes = parse_bytes(value); });
  if (sweep.bytes && !sweep.batches.empty()) throw UsageError("--batches and --bytes both set the batch; give one");
  flags.read("precisions", [&](Text value) { sweep.precisions = parse_words<Precision>(value); });
  flags.read("directions", [&](Text value) { sweep.directions = parse_words<Direction>(value); });
  flags.read("placements", [&](Text value) { sweep.placements = parse_words<Placement>(value); });
  flags.read("families", [&](Text value) { sweep.families = parse_families(value); });
  flags.read("layouts", [&](Text value) {
    for (const std::string& item : split_list(value)) sweep.layouts.push_back(parse_layout(item));
  });
}

void read_cases(const Flags& flags, Options& options) {
  flags.read("cases", [&](const std::string& path) {
    for (const char* axis : {"families", "sizes", "sweep", "axes", "batches", "bytes", "precisions", "directions",
                             "placements", "layouts"}) {
      if (flags.has(axis)) {
        throw UsageError(fmt::format("its lines name whole cases, so --{} cannot apply; give one", axis));
      }
    }
    if (path.empty()) throw UsageError("the value is empty; give a file with one case a line");
    // The process that times a first use is told its case, and a pipe cannot be read twice.
    if (options.first_use.empty()) options.sweep.listed = read_cases_or_recording(path);
  });
}

void read_method(const Flags& flags, Method& method) {
  flags.read("timing", [&](const std::string& value) { method.timing = only(parse_words<Timing>(value)); });
  flags.read("cache", [&](const std::string& value) { method.cache = only(parse_words<Cache>(value)); });
  if (method.cache == Cache::cold && method.times_many_executions()) {
    throw UsageError(
        fmt::format("--cache=cold cannot empty L2 between the executions of --timing={}; "
                    "use --timing=device or host",
                    word(method.timing)));
  }
  method.whole_cost = flags.is_set("whole_cost");
  method.energy = flags.is_set("energy");
  if (method.cache == Cache::cold && method.energy) {
    throw UsageError("--energy runs executions back to back, with no cold cache between them; use --cache=hot");
  }
}

void read_duration(const Flags& flags, Options& options) {
  flags.read("benchmark_min_time", [&](std::string_view value) {
    const std::string_view number = value.substr(0, value.size() - 1);
    if (value.ends_with('x')) {
      options.iterations = parse_number<std::int64_t>(number);
    } else {
      options.min_seconds = parse_number<double>(value.ends_with('s') ? number : value);
    }
    if (options.iterations.value_or(0) < 1 && !(options.min_seconds && *options.min_seconds < 1e6)) {
      throw UsageError(fmt::format("'{}' is neither seconds, such as 0.1s, nor iterations, such as 100x", value));
    }
  });
  flags.read("benchmark_repetitions", [&](const std::string& value) {
    options.repetitions = parse_number<int>(value).value_or(0);
    if (options.repetitions < 1 || options.repetitions > max_repetitions) {
      throw UsageError(fmt::format("'{}' is not a count from 1 to {}", value, max_repetitions));
    }
  });
}

void read_output(const Flags& flags, Options& options) {
  using Text = const std::string&;
  flags.read("progress", [&](Text value) {
    if (value.empty()) throw UsageError("the value is empty; give a file, such as /dev/stderr");
    options.progress_path = value;
  });
  flags.read("benchmark_filter", [&](Text value) { options.filter = value; });
  flags.read("benchmark_out", [&](Text value) { options.out_path = value; });
  flags.read("benchmark_format", [&](Text value) { options.display.format = only(parse_words<Format>(value)); });
  flags.read("benchmark_out_format", [&](Text value) { options.file.format = only(parse_words<Format>(value)); });
  options.list = flags.is_set("benchmark_list_tests");
  options.file.aggregates_only = flags.is_set("benchmark_report_aggregates_only");
  options.display.aggregates_only = flags.is_set("benchmark_display_aggregates_only") || options.file.aggregates_only;
}

}  // namespace

const Backend& Options::backend(std::string_view name) const {
  const auto found = std::ranges::find(backends, name, &Backend::name);
  if (found == backends.end()) throw UsageError(fmt::format("this device has no back end '{}'", name));
  return *found;
}

Options parse_options(std::span<const std::string> command_line, const std::vector<Backend>& backends) {
  const Flags flags(command_line.subspan(1));
  Options options;
  options.command_line.assign(command_line.begin(), command_line.end());
  flags.read("first_use", [&](const std::string& name) { options.first_use = name; });
  options.help = flags.is_set("help");
  options.version = flags.is_set("version");
  options.list_devices = flags.is_set("list_devices");
  if (options.help || options.version || options.list_devices) return options;

  flags.read("compile_for", [&](const std::string& card) { options.compile_for = card; });
  read_device(flags, backends, options);
  read_cases(flags, options);
  read_sweep(flags, options.sweep);
  read_method(flags, options.method);
  read_duration(flags, options);
  read_output(flags, options);
  options.library_flags = flags.library_flags();
  return options;
}

}  // namespace cufft_bench
