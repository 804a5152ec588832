#include "bench/csv.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <iomanip>
#include <sstream>

namespace cufft_bench {
namespace {

constexpr std::array columns{"name",
                             "iterations",
                             "real_time",
                             "cpu_time",
                             "time_unit",
                             "bytes_per_second",
                             "items_per_second",
                             "label",
                             "error_occurred",
                             "error_message",
                             "status",
                             "gflops",
                             "copy_ratio",
                             "rel_error",
                             "noise",
                             "plan_ms",
                             "workspace_bytes",
                             "joules_per_transform",
                             "module_load_ms",
                             "first_plan_ms",
                             "later_plan_ms",
                             "first_execution_ms",
                             "pageable_total_ms",
                             "pinned_total_ms",
                             "copy_ratio_unreliable",
                             "route"};

}  // namespace

std::string csv_heading() { return fmt::format("{}\n", fmt::join(columns, ",")); }

std::string csv_line(const Json& row) {
  std::ostringstream line;
  for (const char* const& column : columns) {
    if (const auto cell = row.find(column); cell != row.end() && cell->is_string()) {
      line << std::quoted(cell->get<std::string>(), '"', '"');
    } else if (cell != row.end()) {
      line << *cell;
    }
    line << (&column == &columns.back() ? '\n' : ',');
  }
  return line.str();
}

}  // namespace cufft_bench
