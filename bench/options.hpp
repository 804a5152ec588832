// The command line, checked.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/backend.hpp"
#include "core/sweep.hpp"
#include "plugin/plugin.hpp"
#include "timing/method.hpp"

namespace cufft_bench {

enum class Format : std::uint8_t { console, json, csv };

constexpr std::array<std::string_view, 3> words_for(Format /*tag*/) { return {"console", "json", "csv"}; }

// Where rows go, and which.
struct Destination {
  Format format = Format::console;
  bool aggregates_only = false;
};

struct Options {
  bool help = false;
  bool version = false;
  bool list = false;
  bool list_devices = false;
  bool list_backends = false;
  std::string compile_for;
  std::string progress_path;
  std::string first_use;  // the case that this process was started to time the first use of
  std::vector<std::string> command_line;

  bool conformance = false;
  int conformance_timeout = 60;
  std::optional<std::size_t> conformance_from;  // the case that this process was started to try first

  DeviceKind device = DeviceKind::cuda;
  int ordinal = 0;
  std::vector<Backend> backends;       // all of that device
  std::vector<PluginBackend> plugins;  // those among them that were loaded
  Sweep sweep;
  Method method;

  // Google Benchmark's flags that we carry out ourselves.
  std::string filter;
  std::string out_path;
  Destination file{Format::json};
  Destination display;
  std::optional<double> min_seconds;
  std::optional<std::int64_t> iterations;
  int repetitions = 1;
  // Those that it is left to parse.
  std::vector<std::string> library_flags;

  [[nodiscard]] const Backend& backend(std::string_view name) const;
};

// Throws UsageError. The command line starts with the program.
Options parse_options(std::span<const std::string> command_line, const std::vector<Backend>& backends);

}  // namespace cufft_bench
