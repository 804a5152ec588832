#include "formats/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/parse.hpp"
#include "formats/cell.hpp"
#include "formats/data_rows.hpp"

namespace cufft_bench {
namespace {

constexpr std::string_view without_labels = "save the values alone, in pandas with index=False, header=False";

TextTable read_table(DataRows& rows) {
  TextTable table;
  table.columns = std::ssize(rows.first().cells);
  if (const TextLine* header = rows.line_above()) {
    // A line that is half numbers may be a mistyped row.
    if (std::ssize(header->cells) == table.columns &&
        2 * std::ranges::count_if(header->cells, may_be_sample) >= table.columns) {
      rows.refuse(*header, fmt::format("{} is not a number", quoted_cell(header->cells.front())));
    }
    for (const std::string_view cell : header->cells) table.headings.push_back(lower_case(cell));
  }
  for (; const TextLine* row = rows.next(); ++table.rows) {
    for (const std::string_view cell : row->cells) table.values.push_back(rows.real(cell));
    rows.require_first_rows_width();
  }
  return table;
}

// Whether `count` values, `step` apart, are 0, 1, 2 or 1, 2, 3 and so on.
bool counts_up(const TextTable& table, std::int64_t count, std::int64_t step) {
  const double start = table.values.front();
  for (std::int64_t index = 1; index < count; ++index) {
    if (table.values[index * step] != start + static_cast<double>(index)) return false;
  }
  return count >= 3 && (start == 0 || start == 1);
}

}  // namespace

TextTable parse_text_table(std::string_view text, std::string_view file) {
  DataRows rows(text, file);
  TextTable table = read_table(rows);
  table.warnings = rows.finish();
  return table;
}

TextTable parse_grid(std::string_view text, std::string_view file) {
  DataRows rows(text, file);
  const TextLine* header = rows.line_above();
  if (header != nullptr && header->cells.size() > 1 && header->cells.front().empty())
    rows.refuse(*header, fmt::format("the first column has no heading, like an index; {}", without_labels));
  TextTable table = read_table(rows);
  if (counts_up(table, table.rows, table.columns)) {
    const auto cause = fmt::format("the first column counts the rows; if it is an index, {}", without_labels);
    if (header != nullptr && std::ssize(header->cells) >= table.columns - 1) rows.refuse(rows.first(), cause);
    rows.warn(rows.first(), cause);
  }
  if (header == nullptr && counts_up(table, table.columns, 1))
    rows.warn(rows.first(), fmt::format("the first row counts the columns; if it is a header, {}", without_labels));
  table.warnings = rows.finish();
  return table;
}

}  // namespace cufft_bench
