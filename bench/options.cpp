#include "bench/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <iostream>

#include "application_cases.hpp"
#include "backends/backends.hpp"
#include "bench/exit_guard.hpp"
#include "bench/flags.hpp"
#include "bench/recording.hpp"
#include "conformance/cases.hpp"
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

// Returns the back ends of both devices, the built-in ones first.
std::vector<Backend> read_plugins(const Flags& flags, std::vector<Backend> backends, Options& options) {
  flags.read_all("plugin", [&](const auto& files) {
    if (!files.empty()) guard_against_exits();
    options.plugins = load_plugins(files, backends);
  });
  for (const PluginBackend& added : options.plugins) backends.push_back(added.backend);
  return backends;
}

void keep_plugins_of_device(Options& options) {
  const auto is_elsewhere = [&](const PluginBackend& added) { return added.backend.device != options.device; };
  std::map<std::filesystem::path, bool> is_used;
  for (const PluginBackend& added : options.plugins) is_used[added.file] |= !is_elsewhere(added);
  for (const auto& [file, used] : is_used) {
    if (used) continue;
    std::cerr << fmt::format("cufft_bench: {} has no back end for this device; it needs --device={}\n", file.string(),
                             options.device == DeviceKind::cpu ? "0" : "cpu");
  }
  std::erase_if(options.plugins, is_elsewhere);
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
    const auto lower_name = [](const Backend& backend) { return lower_case(backend.name); };
    for (const auto& name : split_list(value)) {
      if (std::ranges::count(names, name, lower_case) == 0 && std::ranges::count(backends, name, lower_name) > 0) {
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
  flags.read("cufft_embedded", [&](const std::string& path) {
    const Backend embedding = cufft_backend_embedding(read_case_list(path));
    const auto cufft = std::ranges::find(options.backends, embedding.name, &Backend::name);
    if (cufft != options.backends.end()) *cufft = embedding;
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
  flags.read("cases", [&](Text path) {
    if (std::error_code absent;
        std::filesystem::is_regular_file(path, absent) && std::filesystem::equivalent(path, options.out_path, absent))
      throw UsageError("--benchmark_out would overwrite this file");
  });
  flags.read("benchmark_format", [&](Text value) { options.display.format = only(parse_words<Format>(value)); });
  flags.read("benchmark_out_format", [&](Text value) { options.file.format = only(parse_words<Format>(value)); });
  options.list = flags.is_set("benchmark_list_tests");
  options.file.aggregates_only = flags.is_set("benchmark_report_aggregates_only");
  options.display.aggregates_only = flags.is_set("benchmark_display_aggregates_only") || options.file.aggregates_only;
}

void read_conformance(const Flags& flags, Options& options) {
  options.conformance = flags.is_set("conformance");
  flags.read("conformance_timeout", [&](const std::string& value) {
    if (!options.conformance) throw UsageError("it needs --conformance");
    options.conformance_timeout = parse_number<int>(value).value_or(0);
    if (options.conformance_timeout < 1) throw UsageError(fmt::format("'{}' is not whole seconds, such as 60", value));
  });
  if (!options.conformance) return;
  for (const char* flag : {"benchmark_out", "progress", "timing", "cache", "energy", "whole_cost", "compile_for"}) {
    if (flags.has(flag)) throw UsageError(fmt::format("--conformance times nothing, so --{} cannot apply", flag));
  }
  flags.read("cases", [](const std::string& path) {
    if (!std::filesystem::is_regular_file(path)) {
      throw UsageError("--conformance reads it more than once, so it must be an ordinary file");
    }
  });
  flags.read("conformance_from",
             [&](const std::string& value) { options.conformance_from = parse_number<std::size_t>(value); });
  if (!flags.has("backends")) {
    if (options.plugins.empty()) {
      throw UsageError("--conformance needs a --plugin with a back end for this device, or --backends");
    }
    options.sweep.backends.clear();
    for (const PluginBackend& added : options.plugins)
      options.sweep.backends.push_back({std::string(added.backend.name)});
  }
  for (BackendChoice& chosen : options.sweep.backends) {
    chosen.only_families = options.backend(chosen.name).families;
    // Its plans work on memory of their own, which no guard bytes surround.
    std::erase(chosen.only_families, family_name(Kind::shift, 2));
  }
  std::erase_if(options.sweep.backends, [](const BackendChoice& chosen) { return chosen.only_families.empty(); });
  widen_for_conformance(options.sweep);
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
  read_device(flags, read_plugins(flags, backends, options), options);
  keep_plugins_of_device(options);
  options.list_backends = flags.is_set("list_backends");
  read_cases(flags, options);
  read_sweep(flags, options.sweep);
  read_method(flags, options.method);
  read_duration(flags, options);
  read_output(flags, options);
  read_conformance(flags, options);
  options.library_flags = flags.library_flags();
  return options;
}

}  // namespace cufft_bench
