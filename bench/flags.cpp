#include "bench/flags.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cctype>

#include "core/parse.hpp"

namespace cufft_bench {
namespace {

struct Flag {
  const char* usage;  // its name, with an example of the value if it takes one
  const char* description = "";

  [[nodiscard]] std::string name() const { return std::string(split(usage, '=').front()); }
  [[nodiscard]] bool takes_value() const { return name() != usage; }
};

struct Group {
  std::string_view title;  // empty to leave it out of the help
  std::vector<Flag> flags;
};

std::vector<Group> flag_groups() {
  return {
      {"Cases (each flag replaces one axis of the sweep)",
       {{"device=0", "a CUDA ordinal, or cpu"},
        {"families=C2C,R2C",
         "C2C (the default), R2C, C2R, DCT1 to DCT4, DST1 to DST4.\n"
         "The workloads Convolve, Spectrogram, Filter2D, Poisson2D, Shift2D"},
        {"sizes=1000,2^20,64x32",
         "lengths and shapes, whose last axis is contiguous. A shape selects C2C_2D, R2C_3D and so on.\n"
         "256..4096 is every power of two between, and 64x64..512x512 doubles. Default: 2..2^24"},
        {"sweep=smooth",
         "instead of --sizes:\n"
         "powers        every power of two to 2^27\n"
         "smooth        lengths to 65536 with no factor above 7, 5% apart\n"
         "awkward       primes, and the neighbours of powers of two\n"
         "images        common image and volume shapes\n"
         "quick         five sizes, in batches up to 64 MiB\n"
         "applications  whole cases from audio, radio, imaging and physics"},
        {"axes=0,1", "the axes of each size that are transformed, from the left. The others are batches"},
        {"batches=1,64", "batch counts. Default: 1, 16, 256, 4096 below 1 GiB, and the batch for 1 GiB"},
        {"bytes=1GiB", "instead of --batches: the largest batch whose input fits"},
        {"precisions=f32,f64", "f32 (the default), f64, f16, bf16"},
        {"directions=fwd,inv", "forward (the default), inverse"},
        {"placements=out,in", "out of place (the default), in place"},
        {"layouts=pitched",
         "contiguous (the default), interleaved, pitched, or numbers: stride4_dist8192, pitch1100.\n"
         "Two sides that differ are written like interleaved_to_contiguous"},
        {"cases=FILE",
         "instead of the axes above: one case a line, as in C2C/2048/batch:64/f32/fwd/out,\n"
         "or a recording of fftlab record"},
        {"backends=cufft,tuned",
         "cufft, radix2 and tuned by default; driver, tuned_plain, tuned_measured,\n"
         "tuned_general, cufft_jit; vkfft if built. For Convolve also vkfft_fused.\n"
         "For Convolve and Spectrogram also cufft_callback; cufftdx if built.\n"
         "On the CPU: fftw, radix2. For Shift2D: linear, pitched, texture, serial. Or all"},
        {"ptx=FILE", "your own kernels for the back end driver"},
        {"cufft_embedded=FILE", "contiguous cases, one a line, for which cufft is given embeddings all the same"}}},
      {"Your own FFT",
       {{"plugin=FILE", "load back ends from a shared library; they run by default. May be repeated"},
        {"conformance",
         "instead of timing them, try the plug-ins' back ends on odd batches, in place, in a graph,\n"
         "repeatedly and between guard bytes, and say what broke"},
        {"conformance_timeout=60", "the seconds after which one such case counts as hung"}}},
      {"Method",
       {{"timing=device",
         "device  one execution between CUDA events, without the host's launch delay\n"
         "graph   up to 100 executions in a CUDA graph, per execution\n"
         "stream  up to 100 launches back to back and one wait, per execution\n"
         "host    one execution as a caller who waits for it sees it"},
        {"cache=hot", "cold empties L2 before each sample (with device and host timing)"},
        {"energy", "also joules per transform, from NVML; about a second more for each case"},
        {"whole_cost", "also the first plan and execution in a fresh process, and the time with transfers"}}},
      {"For other programs",
       {{"list_devices", "print the cards as a JSON list, and stop"},
        {"list_backends", "print the device's back ends as a JSON list, and stop"},
        {"compile_for=h100", "fill the cache with the cases' kernels for h100, h200 or a100, and stop; needs no GPU"},
        {"progress=FILE", "append a line of JSON as each case starts and ends"},
        {"version", "print the version and commit, and stop"}}},
      {"Google Benchmark's flags keep their meaning. The most useful:",
       {{"benchmark_filter=REGEX", "unanchored: C2C/16 also matches 16384, and C2C/16/ does not"},
        {"benchmark_list_tests", "print the names and stop; needs no GPU"},
        {"benchmark_out=FILE", "write JSON, which `fftlab plot` reads"},
        {"benchmark_min_time=0.1s", "sample for longer than the default 25 ms"},
        {"benchmark_repetitions=5", "a row for each, and aggregates"}}},
      {"",
       {{"help"},
        {"first_use=CASE"},
        {"conformance_from=0"},
        {"benchmark_format=json"},
        {"benchmark_out_format=csv"},
        {"benchmark_report_aggregates_only"},
        {"benchmark_display_aggregates_only"}}}};
}

constexpr std::string_view help_start = R"(Usage: cufft_bench [FLAG]...
Times and verifies FFTs, each as a case named FAMILY/SIZE/batch:B/PRECISION/DIRECTION/PLACEMENT/BACKEND.
)";

constexpr std::string_view help_end = R"(
Examples
  cufft_bench --benchmark_filter=C2C/2048
  cufft_bench --sizes=2..2^27 --bytes=1GiB --backends=cufft,tuned --benchmark_out=throughput.json
  cufft_bench --sizes=2048..16384 --batches=1 --timing=graph
  cufft_bench --families=R2C --sizes=1080x1920 --batches=8 --placements=in --whole_cost
  cufft_bench --device=cpu --sizes=1000,1024 --precisions=f64

Exit status: 0 measured; 1 a case was wrong or failed, none could run, or the file could not be written;
2 a bad call or no usable device; 128 + signal when interrupted.
)";

void declare(CLI::App& app, const Flag& flag) {
  std::string name = flag.name();
  CLI::Option* option = flag.takes_value() ? app.add_option("--" + name) : app.add_flag("--" + name);
  option->take_last();
  if (!name.starts_with("benchmark_")) return;
  // Google Benchmark takes the defaults of its flags from variables such as BENCHMARK_FILTER.
  for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
  option->envname(name);
}

// Each flag as a name and a value, also where the shell has split "--sizes 2048, 4096" into three.
std::vector<std::pair<std::string, std::string>> rejoined(std::span<const std::string> arguments) {
  std::vector<std::pair<std::string, std::string>> flags;
  for (const std::string& argument : arguments) {
    if (argument.starts_with("--") || argument == "-h") {
      const auto equals = std::min(argument.find('='), argument.size());
      flags.emplace_back(argument == "-h" ? "--help" : argument.substr(0, equals),
                         argument.substr(std::min(equals + 1, argument.size())));
    } else if (!flags.empty() &&
               (flags.back().second.empty() || flags.back().second.ends_with(',') || argument.starts_with(','))) {
      flags.back().second += argument;
    } else {
      throw UsageError(fmt::format("unexpected argument '{}'; flags look like --sizes=2048,4096", argument));
    }
  }
  return flags;
}

std::vector<std::string> parser_words(const CLI::App& app, std::span<const std::string> arguments) {
  std::vector<std::string> words;
  for (const auto& [name, value] : rejoined(arguments)) {
    const CLI::Option* option = app.get_option_no_throw(name);
    words.push_back(value.empty() ? name : fmt::format("{}={}", name, value));
    // Left without a value, it would take the next flag for one.
    if (value.empty() && option != nullptr && option->get_expected_min() > 0) words.emplace_back();
  }
  // CLI11 takes them from the back.
  std::ranges::reverse(words);
  return words;
}

}  // namespace

Flags::Flags(std::span<const std::string> arguments) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  for (const Group& group : flag_groups()) {
    for (const Flag& flag : group.flags) declare(app, flag);
  }
  try {
    app.parse(parser_words(app, arguments));
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  for (const CLI::Option* option : app.get_options()) {
    if (option->count() > 0) values_[option->get_lnames().front()] = option->results();
  }
  library_flags_ = app.remaining();
  for (const std::string& flag : library_flags_) {
    const std::string_view name = split(flag, '=').front();
    if (name.starts_with("--benchmark_") || name == "--v" || is_set("help")) continue;
    throw UsageError(fmt::format("unknown flag {}; --help lists the flags", name));
  }
}

bool Flags::is_set(const std::string& name) const {
  constexpr std::array negatives{"0", "f", "n", "false", "no", "off"};
  return has(name) && std::ranges::count(negatives, lower_case(values_.at(name).back())) == 0;
}

std::string help_text() {
  std::string text(help_start);
  for (const Group& group : flag_groups()) {
    if (group.title.empty()) continue;
    text += fmt::format("\n{}\n", group.title);
    for (const Flag& flag : group.flags) {
      std::string usage = fmt::format("--{}", flag.usage);
      for (const std::string_view line : split(flag.description, '\n')) {
        text += fmt::format("  {:<25} {}\n", std::exchange(usage, ""), line);
      }
    }
  }
  return text.append(help_end);
}

}  // namespace cufft_bench
