#include "formats/signal.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/cell.hpp"
#include "formats/data_rows.hpp"
#include "formats/signal_columns.hpp"

namespace cufft_bench {
namespace {

// Only the chosen cells are read, so the rest of the row has to show that they stand where they should.
void require_aligned(const DataRows& rows, const TextLine& row) {
  const std::size_t leading_column = rows.leading_column();
  const TextLine& first = rows.first();
  if (row.separator == ' ' || (row.cells.size() > first.width && leading_column == 0)) rows.require_first_rows_width();
  const auto is_value = [](std::string_view cell) { return !cell.empty() && may_be_sample(cell); };
  if (is_value(first.cell(leading_column)) && !is_value(row.cell(leading_column))) {
    rows.refuse(row, fmt::format("it starts with {}, and line {} with {}", quoted_cell(row.cell(leading_column)),
                                 first.number, quoted_cell(first.cell(leading_column))));
  }
}

// Nothing tells a heading from a first sample that went wrong.
void warn_of_doubtful_heading(DataRows& rows, std::size_t column) {
  const TextLine* above = rows.line_above();
  if (above == nullptr) return;
  const auto is_lone_word = [](const TextLine& line) { return !line.is_comment && line.cells.size() == 1; };
  const bool follows_heading = rows.first().cells.size() == 1 && is_lone_word(*above) &&
                               std::ranges::count_if(rows.preamble(), is_lone_word) > 1;
  const bool starts_like_a_row = !above->cell(0).empty() && may_be_sample(above->cell(0));
  if (follows_heading || starts_like_a_row || (column < above->width && may_be_sample(above->cell(column)))) {
    rows.warn(*above, fmt::format("took {} for a heading, not a sample", quoted_cell(above->cell(column))));
  }
}

void read_columns(DataRows& rows, const SignalColumns& columns, bool chosen, Signal& signal) {
  warn_of_doubtful_heading(rows, columns.real);
  while (const TextLine* row = rows.next()) {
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
    if (wanted.empty() && columns.imaginary && rows.preamble().empty() && rows.has_one_row())
      rows.warn(rows.first(), "took the two values for one complex sample; two real samples take a line each");
    read_columns(rows, columns, !wanted.empty(), signal);
  }
  signal.is_complex = columns.imaginary || rows.saw_complex();
  signal.warnings = rows.finish(!wanted.empty() && (columns.real > 0 || columns.imaginary));
  return signal;
}

}  // namespace cufft_bench
