#include "formats/data_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "core/errors.hpp"
#include "formats/cell.hpp"

namespace cufft_bench {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view digits = "0123456789";

bool holds_cells(const TextLine& line) { return !line.is_comment && !line.cells.empty(); }

bool has_more_rows(TextLines lines, TextLine& row) {
  while (lines.read(row)) {
    if (holds_cells(row)) return true;
  }
  return false;
}

// pandas numbers the columns that have no names, and leaves the index's heading empty: ",0,1,2".
bool is_numbered_header(const TextLine& line, const TextLines& below) {
  if (line.first_filled_column() != 1) return false;
  for (std::size_t column = 1; column < line.cells.size(); ++column) {
    if (line.cells[column] != std::to_string(column - 1)) return false;
  }
  TextLine row;
  return has_more_rows(below, row) && row.first_filled_column() == 0;
}

// Such as "-1,25" or "3".
bool may_be_one_number(const TextLine& row) {
  return row.separator != ';' && row.text.find_first_of(".\t \"") == npos && to_real(row.text);
}

// Such as "1,5 2,5".
bool has_blanks_between_decimal_commas(const TextLine& row) {
  return row.separator == ',' && std::ranges::any_of(row.cells, [](std::string_view cell) {
           return cell.find(' ') != npos && cell.find_first_not_of("0123456789+- ") == npos;
         });
}

bool may_group_thousands(std::string_view number, std::size_t mark) {
  const std::size_t start = number.find_first_of(digits);
  return start < mark && mark - start <= 3 && number[start] != '0' && number.size() == mark + 4 &&
         number.find_first_not_of(digits, mark + 1) == npos;
}

}  // namespace

DataRows::DataRows(std::string_view text, std::string_view file, WantedColumn wanted_column)
    : file_(file), wanted_column_(std::move(wanted_column)), lines_(text) {
  if (text.find('\0') != npos) throw UsageError(fmt::format("{}: it is binary or UTF-16; save it as UTF-8 text", file));
  if (!find_first_row()) find_labelled_row();
  first_ = read_ahead_.back();
}

bool DataRows::starts_data(const TextLine& line) const {
  const std::string_view cell = line.cells[line.first_filled_column()];
  if (line.is_comment || !may_be_sample(cell) || is_numbered_header(line, lines_)) return false;
  TextLine below;
  const bool is_last = !has_more_rows(lines_, below);
  // An empty row between a title and the header.
  if (cell.empty() && !is_last) return may_be_sample(below.cell(0));
  // A title such as "2025-01-05" or "100 MHz probe", above more text.
  if (!is_last && !may_be_sample(below.cell(below.first_filled_column())) &&
      !std::ranges::all_of(line.cells, is_number_or_lost))
    return false;
  if (to_real(cell) || marks_lost_value(cell) || !wanted_column_) return true;
  // A date or "10x probe" starts a row only with a sample beside it.
  const std::optional<std::size_t> column = wanted_column_(preamble_);
  return !column || (*column < line.width && may_be_sample(line.cell(*column)));
}

bool DataRows::find_first_row() {
  std::size_t text_lines = 0;
  for (TextLine line; text_lines <= max_preamble_lines && lines_.read(line);) {
    if (line.cells.empty() || (line.is_comment && preamble_.size() > max_preamble_lines)) continue;
    if (!starts_data(line)) {
      text_lines += line.is_comment ? 0 : 1;
      preamble_.push_back(line);
      continue;
    }
    leading_column_ = line.first_filled_column();
    read_ahead_.push_back(std::move(line));
    for (; leading_column_ >= 2 && !preamble_.empty(); preamble_.pop_back()) {
      if (preamble_.back().is_comment) continue;
      if (const auto cell = preamble_.back().cell(leading_column_); cell.empty() || !may_be_sample(cell)) break;
      read_ahead_.push_back(preamble_.back());
    }
    return true;
  }
  return false;
}

void DataRows::find_labelled_row() {
  std::vector<TextLine> lines = std::exchange(preamble_, {});
  for (auto line = lines.begin(); wanted_column_ && line != lines.end(); preamble_.push_back(*line++)) {
    const std::string_view cell = line->cell(wanted_column_(preamble_).value_or(line->cells.size() - 1));
    if (line->is_comment || !(to_real(cell) || starts_with_error_code(cell))) continue;
    std::copy_if(lines.rbegin(), std::reverse_iterator(line), std::back_inserter(read_ahead_), holds_cells);
    return;
  }
  const bool past_limit = std::cmp_greater(std::ranges::count_if(lines, holds_cells), max_preamble_lines);
  const auto labelled = std::ranges::find_if(
      lines, [](const TextLine& line) { return holds_cells(line) && to_real(line.cells.back()).has_value(); });
  if (past_limit)
    refuse(lines.back(), fmt::format("no data within the limit of {} lines above it", max_preamble_lines));
  if (labelled == lines.end()) throw UsageError(fmt::format("{}: it holds no numbers", file_));
  refuse(*labelled, fmt::format("{} is not a number", quoted_cell(labelled->cells.front())));
}

const TextLine* DataRows::line_above() const {
  const TextLine* last = nullptr;
  for (const TextLine& line : preamble_) {
    if (holds_cells(line)) last = &line;
  }
  return last;
}

bool DataRows::has_rows_left(std::size_t count) const {
  TextLine row;
  return read_ahead_.size() == count && !has_more_rows(lines_, row);
}

const TextLine* DataRows::next() {
  if (read_ahead_.empty()) {
    const std::int64_t previous = row_.number;
    std::int64_t empty_rows = 0;
    while (true) {
      if (!lines_.read(row_)) return nullptr;
      if (holds_cells(row_)) break;
      // A spreadsheet fills a cell that is too narrow for its number with #.
      if (!row_.is_comment || (row_.text.starts_with('#') && row_.text.ends_with('#'))) ++empty_rows;
    }
    if (empty_rows_ == 0) first_empty_row_ = previous + 1;
    empty_rows_ += empty_rows;
  } else {
    row_ = std::move(read_ahead_.back());
    read_ahead_.pop_back();
  }
  if (std::ssize(row_.cells) > max_table_values)
    refuse(row_, fmt::format("more than the limit of {} values", max_table_values));
  if (has_blanks_between_decimal_commas(row_))
    refuse(row_, "both commas and blanks part digits; put semicolons or tabs between numbers with decimal commas");
  only_digits_and_commas_ = only_digits_and_commas_ && may_be_one_number(row_);
  return &row_;
}

double DataRows::real(std::string_view cell) {
  const std::optional<double> value = to_real(cell);
  if (!value || !std::isfinite(*value)) refuse_cell(cell);
  count_value();
  note_decimal_mark(cell);
  return *value;
}

std::complex<double> DataRows::real_or_complex(std::string_view cell) {
  const auto value = cell.find_last_of("ijIJ)") == cell.size() - 1 ? to_complex(cell) : std::nullopt;
  if (!value) return real(cell);
  if (!std::isfinite(value->real()) || !std::isfinite(value->imag()))
    refuse(row_, fmt::format("{} is not a finite number", quoted_cell(cell)));
  count_value();
  saw_complex_ = true;
  return *value;
}

void DataRows::require_first_rows_width() const {
  if (row_.cells.size() == first_.cells.size()) return;
  refuse(row_,
         fmt::format("it has {} values, and line {} has {}", row_.cells.size(), first_.number, first_.cells.size()));
}

void DataRows::count_value() {
  if (++values_ > max_table_values) refuse(row_, fmt::format("more than the limit of {} values", max_table_values));
}

void DataRows::note_decimal_mark(std::string_view cell) {
  const std::size_t mark = cell.find_first_of(".,");
  if (mark == npos) return;
  MarkUse& use = cell[mark] == ',' ? comma_ : point_;
  if (!may_group_thousands(cell, mark)) {
    use.as_decimal = true;
  } else if (use.doubtful.empty()) {
    use.doubtful = cell;
    use.line = row_.number;
  }
}

std::vector<std::string> DataRows::finish(bool comma_separates) {
  const auto heads_two = [](const TextLine& line) {
    return !line.is_comment && line.separator == ',' && line.cells.size() == 2;
  };
  const bool is_headed = std::ranges::any_of(preamble_, heads_two);
  if (only_digits_and_commas_ && first_.cells.size() == 2 && !comma_separates && !is_headed) {
    refuse(first_,
           "the comma may be a decimal mark or part two values; write decimals with a point, or add a header such as "
           "re,im");
  }
  // Semicolons are the separator of the countries that write a decimal comma.
  const bool comma_is_decimal =
      !point_.as_decimal && point_.doubtful.empty() && (comma_.as_decimal || first_.separator == ';');
  for (const MarkUse* use : {&comma_, &point_}) {
    if (use->doubtful.empty() || (use == &comma_ ? comma_is_decimal : !comma_.as_decimal)) continue;
    throw UsageError(
        fmt::format("{}:{}: {} may be a fraction or a count of thousands; write decimals with a point, "
                    "and no marks between thousands",
                    file_, use->line, quoted_cell(use->doubtful)));
  }
  if (empty_rows_ > 0) {
    warnings_.push_back(
        fmt::format("{}:{}: passed over {} empty row{} within the data; if that was a lost sample, "
                    "the later ones have moved up, and if another signal starts there, it is appended",
                    file_, first_empty_row_, empty_rows_, empty_rows_ == 1 ? "" : "s"));
  }
  return std::move(warnings_);
}

void DataRows::warn(const TextLine& line, std::string_view text) {
  warnings_.push_back(fmt::format("{}:{}: {}", file_, line.number, text));
}

void DataRows::refuse(const TextLine& line, std::string_view cause) const {
  throw UsageError(fmt::format("{}:{}: {}", file_, line.number, cause));
}

void DataRows::refuse_cell(std::string_view cell) const {
  if (cell.empty()) refuse(row_, "a cell is empty");
  if (to_real(cell)) refuse(row_, fmt::format("{} is not a finite number", quoted_cell(cell)));
  if (to_complex(cell)) refuse(row_, fmt::format("{} is not a real number", quoted_cell(cell)));
  const bool has_long_minus = cell.find("\u2212") != npos || cell.find("\u2013") != npos;
  refuse(row_, fmt::format("{} is not a number{}", quoted_cell(cell),
                           has_long_minus ? ": it has a Unicode minus or dash; write a plain -" : ""));
}

}  // namespace cufft_bench
