// The rows of data in a text file, and the lines above them.
//
// The data starts at the first line that starts with a number. Where that line is indented by two cells or more, the
// lines right above it that have a number in the same column are data too: settings stand beside them.
#pragma once

#include <complex>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text_lines.hpp"

namespace cufft_bench {

inline constexpr std::size_t max_preamble_lines = 1000;

// Whatever refuses the file throws UsageError with its name, the line and the cause.
class DataRows {
 public:
  // The column that is wanted, if the lines above a row tell it. Where each row starts with a label, so that no line
  // starts with a number, the data starts at the first line that has one there.
  using WantedColumn = std::function<std::optional<std::size_t>(const std::vector<TextLine>&)>;
  DataRows(std::string_view text, std::string_view file, WantedColumn wanted_column = {});

  // Without its empty lines.
  [[nodiscard]] const std::vector<TextLine>& preamble() const { return preamble_; }
  // The last line of it that is no comment, or null.
  [[nodiscard]] const TextLine* line_above() const;
  [[nodiscard]] const TextLine& first() const { return first_; }
  // That of the number by which the data was found.
  [[nodiscard]] std::size_t leading_column() const { return leading_column_; }
  // Before next(), and after it.
  [[nodiscard]] bool has_one_row() const { return has_rows_left(1); }
  [[nodiscard]] bool gave_last_row() const { return has_rows_left(0); }

  // The next row, or null after the last.
  const TextLine* next();

  // Of a cell of the row that next() gave.
  double real(std::string_view cell);
  std::complex<double> real_or_complex(std::string_view cell);
  [[nodiscard]] bool saw_complex() const { return saw_complex_; }
  void require_first_rows_width() const;

  // After the last row: refuses numbers that can be read in two ways, and gives the warnings. Rows such as "1,5" are
  // two values only if `comma_separates`, or a heading has two as well.
  std::vector<std::string> finish(bool comma_separates = false);

  void warn(const TextLine& line, std::string_view text);
  [[noreturn]] void refuse(const TextLine& line, std::string_view cause) const;

 private:
  // Whether a mark was seen as a decimal one, and the first number in which it may group thousands, as in 1,234.
  struct MarkUse {
    bool as_decimal = false;
    std::string_view doubtful;
    std::int64_t line = 0;
  };

  [[nodiscard]] bool starts_data(const TextLine& line) const;
  [[nodiscard]] bool has_rows_left(std::size_t count) const;
  bool find_first_row();
  void find_labelled_row();
  void count_value();
  void note_decimal_mark(std::string_view cell);
  [[noreturn]] void refuse_cell(std::string_view cell) const;

  std::string_view file_;
  WantedColumn wanted_column_;
  TextLines lines_;
  std::vector<TextLine> preamble_;
  std::vector<TextLine> read_ahead_;  // rows that were read to find the first, last one first
  TextLine first_;
  TextLine row_;
  std::size_t leading_column_ = 0;
  std::int64_t values_ = 0;
  std::int64_t empty_rows_ = 0;
  std::int64_t first_empty_row_ = 0;
  bool saw_complex_ = false;
  bool only_digits_and_commas_ = true;
  MarkUse comma_;
  MarkUse point_;
  std::vector<std::string> warnings_;
};

}  // namespace cufft_bench
