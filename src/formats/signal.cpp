#include "formats/signal.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/cell.hpp"
#include "formats/data_rows.hpp"
#include "formats/signal_columns.hpp"

namespace cufft_bench {
namespace {

bool is_value(std::string_view cell) { return !cell.empty() && may_be_sample(cell); }

// In a column that has a heading, and that other rows leave out.
bool ends_with_remark(const DataRows& rows, const TextLine& row) {
  const TextLine* header = rows.line_above();
  return header != nullptr && row.cells.size() <= header->cells.size() && !may_be_sample(row.cells.back());
}

// Such as "END".
bool is_footer(const DataRows& rows, const TextLine& row) {
  return row.width == 1 && rows.first().cells.size() > 1 && !may_be_sample(row.cells.front()) && rows.gave_last_row();
}

// Only the chosen cells are read, so the rest of the row has to show that they stand where they should.
void require_aligned(const DataRows& rows, const TextLine& row) {
  const std::size_t leading_column = rows.leading_column();
  const TextLine& first = rows.first();
  const bool is_wider = row.cells.size() > first.width && leading_column == 0 && !ends_with_remark(rows, row);
  if (row.separator == ' ' || is_wider) rows.require_first_rows_width();
  if (is_value(first.cell(leading_column)) && !is_value(row.cell(leading_column))) {
    rows.refuse(row, fmt::format("it starts with {}, and line {} with {}", quoted_cell(row.cell(leading_column)),
                                 first.number, quoted_cell(first.cell(leading_column))));
  }
}

// Nothing tells a heading from a first sample that went wrong.
void warn_of_doubtful_heading(DataRows& rows, std::size_t column) {
  const TextLine* above = rows.line_above();
  if (above == nullptr) return;
  const auto is_lone_word = [](const TextLine& line) { return !line.is_comment && line.width == 1; };
  const bool follows_heading = rows.first().cells.size() == 1 && is_lone_word(*above) &&
                               std::ranges::count_if(rows.preamble(), is_lone_word) > 1;
  if (follows_heading || is_value(above->cell(0)) || is_value(above->cell(column))) {
    rows.warn(*above, fmt::format("took {} for a heading, not a sample", quoted_cell(above->cell(column))));
  }
}

// pandas heads unnamed columns with 0, 1, 2, and writes a decimal point in every value.
void warn_of_numbered_heading(DataRows& rows, const TextLine& second_row) {
  const auto& cells = rows.first().cells;
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (cells[column] != std::to_string(column) || second_row.cell(column).find('.') == std::string_view::npos) return;
  }
  if (cells.size() > 1 && rows.line_above() == nullptr)
    rows.warn(rows.first(), "took the row for data, though it counts the columns; in pandas, save with header=False");
}

// Rounding may make the steps of a time axis unequal.
bool rises_like_an_axis(const std::vector<std::complex<double>>& samples) {
  if (samples.size() < 3) return false;
  const double step = (samples.back().real() - samples.front().real()) / static_cast<double>(samples.size() - 1);
  const auto is_uneven = [&](auto one, auto next) { return !(std::abs(next.real() - one.real() - step) < step / 2); };
  return std::ranges::adjacent_find(samples, is_uneven) == samples.end();
}

// Two columns are complex where nothing says otherwise, but text above them may, in words that we don't know.
void doubt_unnamed_pair(DataRows& rows, const Signal& signal, std::string_view flag) {
  if (rows.preamble().empty()) {
    if (signal.samples.size() == 1)
      rows.warn(rows.first(), "took the two values for one complex sample; two real samples take a line each");
    return;
  }
  const bool has_settings = std::ranges::count(rows.preamble(), false, &TextLine::is_comment) > 1;
  if (has_settings || rises_like_an_axis(signal.samples)) refuse_for_want_of_choice(rows, flag);
  rows.warn(rows.first(),
            fmt::format("took the columns for real and imaginary; {0}=1,2 says so, and {0}=2 takes one", flag));
}

void read_columns(DataRows& rows, const SignalColumns& columns, bool chosen, Signal& signal) {
  warn_of_doubtful_heading(rows, columns.real);
  while (const TextLine* row = rows.next()) {
    if (chosen && is_footer(rows, *row)) {
      rows.warn(*row, fmt::format("took {} for a footer, not a sample", quoted_cell(row->text)));
      break;
    }
    if (signal.samples.size() == 1) warn_of_numbered_heading(rows, *row);
    const std::string_view cell = row->cell(columns.real);
    if (columns.imaginary) {
      const double real = rows.real(cell);
      if (!chosen) rows.require_first_rows_width();
      signal.samples.emplace_back(real, rows.real(row->cell(*columns.imaginary)));
    } else {
      signal.samples.push_back(rows.real_or_complex(cell));
    }
    if (chosen) {
      require_aligned(rows, *row);
    } else {
      rows.require_first_rows_width();
    }
  }
}

bool is_one_row_of_samples(const DataRows& rows) {
  const auto& cells = rows.first().cells;
  const bool is_complex_pair = cells.size() == 2 && to_real(cells[0]) && to_real(cells[1]);
  return cells.size() > 1 && may_be_sample(cells[0]) && !is_complex_pair && !has_column_headings(rows) &&
         rows.has_one_row();
}

}  // namespace

Signal parse_signal(std::string_view text, std::string_view file, const ColumnChoice& choice) {
  const std::vector<std::string> wanted = parse_column_choice(choice);
  DataRows rows(text, file, [&](const std::vector<TextLine>& above) {
    const auto place = wanted.empty() ? std::nullopt : find_column(wanted.front(), above);
    return place ? std::optional(place->column) : std::nullopt;
  });

  Signal signal;
  SignalColumns columns;
  if (wanted.empty() && is_one_row_of_samples(rows)) {
    for (const std::string_view cell : rows.next()->cells) signal.samples.push_back(rows.real_or_complex(cell));
  } else {
    columns = wanted.empty() ? evident_columns(rows, choice.flag) : chosen_columns(rows, wanted, choice.flag);
    read_columns(rows, columns, !wanted.empty(), signal);
    if (columns.is_assumed) doubt_unnamed_pair(rows, signal, choice.flag);
  }
  signal.is_complex = columns.imaginary || rows.saw_complex();
  signal.warnings = rows.finish(!wanted.empty() && (columns.real > 0 || columns.imaginary));
  return signal;
}

}  // namespace cufft_bench
