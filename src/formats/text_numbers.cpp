#include "formats/text_numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/parse.hpp"
#include "formats/cell.hpp"
#include "formats/rectangle.hpp"

namespace cufft_bench {
namespace {

// It lists the columns by their headings, or else their first values.
[[noreturn]] void ask_for_choice(const Rectangle& rows, std::string_view flag, std::string_view why = "") {
  constexpr std::size_t most = 12;
  const TextLine& labels = rows.header().cells.size() >= rows.first().cells.size() ? rows.header() : rows.first();
  std::string list;
  for (std::size_t column = 0; column < std::min({labels.cells.size(), rows.first().width, most}); ++column)
    list += fmt::format("{}{} {}", column > 0 ? ", " : "", column + 1, quoted_cell(labels.cell(column)));
  rows.refuse(rows.first().number,
              fmt::format("{0}the columns are {1}{2}; choose one with {3}=NAME or {3}=N, or real and "
                          "imaginary with {3}=N,M",
                          why, list, labels.cells.size() > most ? ", ..." : "", flag));
}

std::size_t chosen_column(Rectangle& rows, const std::string& wanted, std::string_view flag) {
  const std::size_t width = rows.first().cells.size();
  const auto refuse = [&](std::string_view cause) {
    ask_for_choice(rows, flag, fmt::format("{} {}; ", quoted_cell(wanted), cause));
  };
  const auto header =
      std::find_if(rows.heading().rbegin(), rows.heading().rend(), [&](auto& line) { return line.column_of(wanted); });
  const std::size_t headed = header == rows.heading().rend() ? SIZE_MAX : header->column_of(wanted).value_or(0);
  const std::size_t column = is_numeral(wanted) ? std::stoul(wanted) - 1 : headed;
  if (column >= std::max(rows.first().width, rows.header().width)) refuse("is not a column");
  if (!is_numeral(wanted)) {
    if (std::ranges::count(header->cells, wanted, lower_case) > 1) refuse("heads several");
    if (header->width < width || (header->separator == ' ' && header->width > width))
      refuse("is in a line that does not match the rows");
  } else if (headed < width && headed != column && header->cells.size() == width) {
    // Some oscilloscopes head their channels with 1, 2, 3, after the time.
    rows.warn(header->number, fmt::format("{0}={1} counts from the left; for the heading '{1}', give {0}={2}", flag,
                                          wanted, headed + 1));
  }
  return column;
}

// A comment, or words with blanks between, is more often a title. Its first word can still show a header.
bool has_header(const Rectangle& rows) {
  static const std::regex axis(
      R"(^\W*([tfxn]|times?|seconds?|index|freq(uency)?|mag(nitude)?|abs|amplitude|left)(?![a-z]))", std::regex::icase);
  const TextLine& row = rows.first();
  return std::ranges::any_of(rows.heading(), [&](const TextLine& line) {
    const bool is_list = line.separator == ' '
                             ? !line.is_comment && std::isspace(row.separator) != 0
                             : line.separator == row.separator || !line.is_comment || line.cells.size() > 2;
    const bool matches = line.cells.size() == row.cells.size() ||
                         (line.separator == row.separator && line.separator != ' ' && !line.is_comment);
    return line.cells.size() > 1 && ((is_list && matches) || has(line.text, axis));
  });
}

// The real column and the imaginary one, if a heading calls them so.
std::vector<std::size_t> headed_pair(const Rectangle& rows) {
  static const std::regex real("(^|[^a-z])(re|real|realteil|i|inphase)(?![a-z])", std::regex::icase);
  static const std::regex imaginary("(^|[^a-z])(im|imag|imagin[a-z]*|q|quadrature)(?![a-z])", std::regex::icase);
  for (const TextLine& line : rows.heading()) {
    if (line.cells.size() == 2 && has(line.cells[0], real) && has(line.cells[1], imaginary)) return {0, 1};
    if (line.cells.size() == 2 && has(line.cells[1], real) && has(line.cells[0], imaginary)) return {1, 0};
  }
  return {};
}

// An axis may be rounded, or jitter.
bool rises_evenly(const Numbers& pairs) {
  const double span = pairs.values[2 * (pairs.rows - 1)] - pairs.values[0];
  const double step = span / static_cast<double>(pairs.rows - 1);
  for (std::int64_t row = 1; row < pairs.rows; ++row) {
    const double miss = std::abs(pairs.values[2 * row] - pairs.values[0] - step * static_cast<double>(row));
    if (pairs.values[2 * row] < pairs.values[2 * row - 2] || !(miss < std::max(step / 3, span / 100))) return false;
  }
  return true;
}

// One column of samples, or real and imaginary.
void read_columns(Rectangle& rows, const std::vector<std::size_t>& columns, bool is_surely_parted) {
  // Such as 1,5 and 1.234,5 and 1,234.5 and 1 234.5. Whole numbers with a blank between are two, but for 1 034.
  static const std::regex one_number(
      R"(^[-+]?(\d+,\d+([eE][-+]?\d+)?|[1-9]\d{0,2}((\.\d{3})+,\d+|[, ]\d{3}(\.\d+)?))$)");
  static const std::regex telling("[,.]| 0");
  const TextLine& first = rows.first();
  bool may_be_one = !is_surely_parted && first.cells.size() == 2;
  bool is_told = false;
  rows.read([&](const TextLine& row) {
    for (const std::size_t column : columns) rows.add(row, column, columns.size() == 1);
    may_be_one = may_be_one && has(row.text, one_number);
    is_told = may_be_one && (is_told || has(row.text, telling));
    // pandas heads unnamed columns with 0, 1, 2, and writes a decimal point in every value.
    if (rows.numbers.rows == 1 && rows.heading().empty() && first.counts_from(0) &&
        row.cell(0).find('.') != std::string_view::npos)
      rows.warn(first.number, "took the row for data, though it counts the columns; in pandas, save with header=False");
  });
  rows.numbers.is_complex |= columns.size() == 2;
  if (!is_told) return;
  rows.refuse(first.number, fmt::format("{} may be one number or two; write decimals with a point and no marks between "
                                        "thousands, or add a header such as re,im",
                                        quoted_cell(first.text)));
}

void read_all_cells(Rectangle& rows, bool may_be_complex) {
  rows.read([&](const TextLine& row) {
    for (std::size_t column = 0; column < row.cells.size(); ++column) rows.add(row, column, may_be_complex);
  });
}

void read_evident_signal(Rectangle& rows, std::string_view flag) {
  const TextLine& first = rows.first();
  if (first.cells.size() == 1 &&
      (first.width == 1 || rows.header().cells.size() < 2 || rows.header().separator != first.separator))
    return read_columns(rows, {0}, true);
  const bool is_pair = first.cells.size() == 2 && !to_complex(first.cells[0]) && !to_complex(first.cells[1]);
  if (const auto columns = headed_pair(rows); is_pair && !columns.empty()) return read_columns(rows, columns, true);
  if (!is_value(first.cell(0)) || has_header(rows) || (!is_pair && !rows.ends_with(first))) ask_for_choice(rows, flag);
  if (!is_pair) {
    read_all_cells(rows, true);
    rows.numbers.rows = std::ssize(first.cells);
    return;
  }
  read_columns(rows, {0, 1}, false);
  // Text above the columns may say what they are, in words that we don't know.
  const bool is_bare = rows.heading().empty();
  if (rows.numbers.rows >= (is_bare ? 4 : 3) && rises_evenly(rows.numbers))
    ask_for_choice(rows, flag, "the first column rises evenly, like a time or an index; ");
  if (std::ranges::count(rows.heading(), false, &TextLine::is_comment) > 1) ask_for_choice(rows, flag);
  if (!is_bare || rows.numbers.rows == 1)
    rows.warn(first.number,
              fmt::format("took the columns for real and imaginary; {0}=1,2 says so, and {0}=2 takes one", flag));
}

}  // namespace

Numbers parse_text_signal(std::string_view text, std::string_view file, std::span<const std::string> wanted,
                          std::string_view flag) {
  Rectangle rows(text, file, wanted.empty() ? std::string_view() : wanted.front());
  std::vector<std::size_t> columns;
  for (const std::string& one : wanted) columns.push_back(chosen_column(rows, one, flag));
  if (columns.empty()) {
    read_evident_signal(rows, flag);
  } else {
    read_columns(rows, columns,
                 columns != std::vector<std::size_t>{0} || rows.first().separator == ' ' || has_header(rows));
  }
  return std::move(rows.numbers);
}

Numbers parse_text_grid(std::string_view text, std::string_view file) {
  Rectangle rows(text, file);
  Numbers& grid = rows.numbers;
  const auto doubt = [&](const TextLine& line, std::string_view what, bool is_sure) {
    const auto cause =
        fmt::format("the first {} save the values alone, in pandas with index=False, header=False", what);
    is_sure ? rows.refuse(line.number, cause) : rows.warn(line.number, cause);
  };
  const auto counts_up = [&](std::int64_t count, std::int64_t step) {
    for (std::int64_t index = 1; index < count; ++index) {
      if (grid.values[index * step] != grid.values[0] + static_cast<double>(index)) return false;
    }
    return count >= 3 && (grid.values[0] == 0 || grid.values[0] == 1);
  };
  const TextLine& header = rows.header();
  if (header.indent() == 1 && header.cells.size() > 1) doubt(header, "column has no heading, like an index;", true);
  read_all_cells(rows, false);
  grid.columns = std::ssize(rows.first().cells);
  if (counts_up(grid.rows, grid.columns))
    doubt(rows.first(), "column counts the rows; if it is an index,", std::ssize(header.cells) >= grid.columns - 1);
  if (header.cells.empty() && counts_up(grid.columns, 1))
    doubt(rows.first(), "row counts the columns; if it is a header,", false);
  return std::move(grid);
}

}  // namespace cufft_bench
