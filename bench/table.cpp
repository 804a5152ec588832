#include "bench/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cufft_bench {
namespace {

constexpr std::size_t table_width = 120;
constexpr std::string_view longest_suffix = "_median";

template <class... Cells>
std::string columns(const std::string& name, std::size_t name_width, const Cells&... cells) {
  // A name too long for its column gets a line of its own.
  std::string line =
      name.size() > name_width ? name + '\n' + std::string(name_width, ' ') : fmt::format("{:<{}}", name, name_width);
  line += fmt::format(" {:>13} {:>9} {:>10} {:>9} {:>8} {:>6}", cells...);
  return line.erase(line.find_last_not_of(' ') + 1) + '\n';
}

// Four or more significant digits, and never an exponent.
std::string figure(double value) {
  const int decimals = value > 0 ? std::clamp(3 - static_cast<int>(std::floor(std::log10(value))), 0, 9) : 0;
  return fmt::format("{:.{}f}", value, decimals);
}

// Breaks at spaces, and indents what follows.
std::string wrap(std::string text, std::size_t indent) {
  std::string lines;
  while (text.size() > table_width) {
    auto cut = text.rfind(' ', table_width);
    if (cut == std::string::npos || cut <= indent) cut = table_width;
    lines += text.substr(0, cut) + '\n';
    text = std::string(indent, ' ') + text.substr(cut);
  }
  return lines + text + '\n';
}

}  // namespace

Table::Table(std::span<const Case> cases, std::string library) : library_(std::move(library)) {
  for (const Case& one : cases) name_width_ = std::max(name_width_, one.name().size() + longest_suffix.size());
  name_width_ = std::min(name_width_, table_width / 2 - 1);
}

std::string Table::heading(const Json& context) const {
  const auto text = [&](const char* key) { return context.at(key).get<std::string>(); };
  const std::string library = context.contains("cufft_version") ? "cuFFT " + text("cufft_version") : "CPU";
  return wrap(fmt::format("{}, {}; timing {}, cache {}; a copy moves {:.0f} GB/s", text("device_name"), library,
                          text("timing"), text("cache"), context.at("copy_bytes_per_second").get<double>() / 1e9),
              0) +
         columns("case", name_width_, "time", "GFLOP/s", "copy_ratio", "vs " + library_, "error", "noise");
}

std::string Table::line(const Json& row) {
  std::string name = row.at("run_name");
  name.erase(name.rfind('/'));
  const std::string suffix = is_aggregate(row) ? fmt::format("_{}", row.value("aggregate_name", "")) : "";
  if (row.contains("error_message")) {
    return wrap(fmt::format("{:<{}} {}", name, name_width_, row.at("error_message").get<std::string>()), name_width_);
  }

  const double time = row.at("real_time");
  const std::string time_cell = row.value("aggregate_unit", "") == "percentage"
                                    ? fmt::format("{:.2f} % ", 100 * time)
                                    : fmt::format("{} {:<2}", figure(time), row.at("time_unit").get<std::string>());
  if (!row.contains("gflops")) return columns(name + suffix, name_width_, time_cell, "", "", "", "", "");

  const auto backend_at = name.rfind('/') + 1;
  const std::string peer_key =
      fmt::format("{}{}{}", name.substr(0, backend_at), suffix, row.value("repetition_index", 0));
  if (name.substr(backend_at) == library_) library_times_[peer_key] = time;
  const auto peer = library_times_.find(peer_key);
  return columns(
      name + suffix, name_width_, time_cell, figure(row.at("gflops")),
      fmt::format("{:.2f}{}", row.at("copy_ratio").get<double>(), row.contains("copy_ratio_unreliable") ? "?" : ""),
      peer == library_times_.end() ? "" : fmt::format("{:.2f}x", peer->second / time),
      fmt::format("{:.1e}", row.at("rel_error").get<double>()),
      row.contains("noise") ? fmt::format("{:.1f}%", 100 * row.at("noise").get<double>()) : "");
}

}  // namespace cufft_bench
