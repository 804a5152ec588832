#include "formats/rectangle.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/parse.hpp"
#include "formats/cell.hpp"

namespace cufft_bench {

constexpr auto npos = std::string_view::npos;

Rectangle::Rectangle(std::string_view text, std::string_view file, std::string_view wanted)
    : file_(file), wanted_(wanted), source_(text) {
  if (text.find('\0') != npos)
    throw UsageError(fmt::format("{}: it is binary or UTF-16; save it as UTF-8 text, WAV or .npy", file));
  heading_ = read_heading_block(source_, wanted);
  if (heading_.first_rows.empty()) {
    if (TextLine line; !source_.read_row(line, 0)) throw UsageError(fmt::format("{}: it holds no numbers", file));
    refuse(heading().back().number, fmt::format("no data within the limit of {} lines above it", max_heading_lines));
  }
  source_.prefer(first().separator);
  numbers.place = fmt::format("{}:{}", file, first().number);

  static const std::regex start_of_list(R"([=:{[(] *[-+.\d][-+.\deE]* *,$)");
  if (first().cells.size() == 1 && has(header().text, start_of_list))
    refuse(header().number, "the heading ends in a sample; give that a line of its own");
  const auto is_lone_word = [](const TextLine& line) { return !line.is_comment && line.width == 1; };
  const bool is_second =
      is_lone_word(first()) && is_lone_word(header()) && std::ranges::count_if(heading(), is_lone_word) > 1;
  const std::string_view cell = header().cell(heading_.column);
  if (is_value(cell) || is_value(header().cell(0)) || is_second)
    warn(header().number, fmt::format("took {} for a heading, not a sample", quoted_cell(cell)));
}

bool Rectangle::ends_with(const TextLine& row) const {
  TextLine next;
  return row.number >= heading_.first_rows.back().number && !TextLines(source_).read_row(next, heading_.column);
}

void Rectangle::read(const std::function<void(const TextLine&)>& take) {
  std::int64_t empty_rows = 0;
  std::int64_t first_empty_row = 0;
  const auto take_row = [&](const TextLine& row) {
    if (is_footer(row)) return;
    take(row);
    check_shape(row);
    if (empty_rows == 0) first_empty_row = row.number - row.empty_lines_above;
    if (numbers.rows++ > 0) empty_rows += row.empty_lines_above;
  };
  std::ranges::for_each(heading_.first_rows, take_row);
  for (TextLine row; source_.read_row(row, heading_.column);) take_row(row);
  refuse_if_ambiguous();
  if (empty_rows == 0) return;
  warn(first_empty_row, fmt::format("passed over {} empty row{} within the data; if that was a lost sample, the later "
                                    "ones have moved up, and if another signal starts there, it is appended",
                                    empty_rows, empty_rows == 1 ? "" : "s"));
}

void Rectangle::add(const TextLine& row, std::size_t column, bool may_be_complex) {
  const std::string_view cell = row.cell(column);
  const std::optional<double> real = to_real(cell);
  const auto value = real ? std::complex(*real) : to_complex(cell);
  if (!value || !std::isfinite(value->real()) || !std::isfinite(value->imag()) || (!real && !may_be_complex)) {
    const bool has_long_minus = cell.find("\u2212") != npos || cell.find("\u2013") != npos;
    const char* what = !value ? "number" : real || may_be_complex ? "finite number" : "real number";
    refuse(row.number, cell.empty()
                           ? "a cell is empty"
                           : fmt::format("{} is not a {}{}", quoted_cell(cell), what,
                                         has_long_minus ? ": it has a Unicode minus or dash; write a plain -" : ""));
  }
  if (std::ssize(numbers.values) >= max_values * (may_be_complex ? 2 : 1))
    refuse(row.number, fmt::format("more than the limit of {} values", max_values));
  numbers.values.push_back(value->real());
  if (may_be_complex) numbers.values.push_back(value->imag());
  numbers.is_complex |= !real;
  if (real) note_mark(cell, row.number);
}

// Such as "END". It throws for a line of the heading block that comes again.
bool Rectangle::is_footer(const TextLine& line) {
  if (is_number(line.cell(heading_.column)) || !is_word(line.lead())) return false;
  if (std::ranges::count(heading(), line.lead(), &TextLine::lead) > 0)
    refuse(line.number, "a heading comes again, so the file holds two runs or more; give one run to a file");
  const bool may_be_label = is_word(first().lead()) && line.text != "END";
  if (wanted_.empty() || line.width > 1 || first().width == 1 || may_be_label || !ends_with(line)) return false;
  warn(line.number, fmt::format("took {} for a footer, not a sample", quoted_cell(line.text)));
  return true;
}

// Only the wanted cells are read, so the rest of the row has to show that they stand where they should.
void Rectangle::check_shape(const TextLine& row) {
  if (wanted_.empty() ? row.cells.size() != first().cells.size() : !row.is_shaped_like(first()))
    refuse(row.number,
           fmt::format("it has {} values, and line {} has {}", row.cells.size(), first().number, first().cells.size()));
  if (wanted_.empty()) return;
  for (const std::string_view cell : row.cells) {
    const std::size_t blank = cell.find(' ');
    if (row.separator == ',' && blank != npos && to_real(cell.substr(0, blank)) && to_real(trim(cell.substr(blank))))
      refuse(row.number,
             "both commas and blanks part digits; put semicolons or tabs between numbers with decimal commas");
    if (row.separator != ',') note_mark(cell, 0);
  }
  const std::string_view label = row.cell(0);
  if (starts_like_number(label)) ++numbered_rows_;
  if (is_value(label)) return;
  static const std::regex total("(grand )?(total|sum|summe|gesamt|mean|average):?", std::regex::icase);
  if (labelled_rows_ == 0 ? numbered_rows_ > 0
                          : label != last_label_ && std::regex_match(label.begin(), label.end(), total))
    refuse(row.number,
           fmt::format("it starts with {}, so it may sum up the rows above; put '# ' before it, or label it like them",
                       quoted_cell(label)));
  // A setting has a name, and has it once.
  are_labels_ |= labelled_rows_++ > 0 ? label == last_label_ : label.empty();
  last_label_ = label;
}

void Rectangle::note_mark(std::string_view number, std::int64_t line_if_sample) {
  if (number.starts_with('-')) number.remove_prefix(1);
  const std::size_t at = std::min(number.find('.'), number.find(','));
  saw_hundreds_ |= line_if_sample > 0 && number.size() == 3 && is_numeral(number);
  if (at == npos) return;
  Mark& mark = number[at] == ',' ? comma_ : point_;
  if (at == 0 || at > 3 || number[0] == '0' || number.size() != at + 4 || !is_numeral(number.substr(at + 1))) {
    mark.is_decimal = mark.is_decimal || to_real(number);
  } else if (mark.line == 0 && line_if_sample > 0) {
    mark = {mark.is_decimal, number, line_if_sample};
  }
}

void Rectangle::refuse_if_ambiguous() const {
  const bool are_labels = are_labels_ || (!is_numeral(wanted_) && labelled_rows_ > numbered_rows_);
  const bool is_mixed = labelled_rows_ > 0 && numbered_rows_ > 0 && !are_labels;
  if (is_mixed || heading_.settings > numbers.rows) {
    refuse((is_mixed ? first() : header()).number,
           "it starts with a word, and later rows with a number, so it may be a "
           "sample or a setting; put '# ' before each setting, or number every row");
  }
  // Semicolons go with decimal commas, and a 950 goes with a 1.234 that counts thousands.
  const char separator = first().separator;
  const bool comma_is_decimal =
      !point_.is_decimal && point_.line == 0 && (comma_.is_decimal || (separator == ';' && !saw_hundreds_));
  const bool point_is_decimal =
      !comma_.is_decimal && (point_.is_decimal || separator == ',' || (separator != ';' && !saw_hundreds_));
  const Mark& mark = comma_.line > 0 && !comma_is_decimal ? comma_ : point_is_decimal ? Mark{} : point_;
  if (mark.line == 0) return;
  refuse(mark.line, fmt::format("{} may be a fraction or a count of thousands; write no marks between thousands, or a "
                                "decimal point and four decimals",
                                quoted_cell(mark.doubtful)));
}

void Rectangle::warn(std::int64_t line, std::string_view text) {
  numbers.warnings.push_back(fmt::format("{}:{}: {}", file_, line, text));
}

void Rectangle::refuse(std::int64_t line, std::string_view cause) const {
  throw UsageError(fmt::format("{}:{}: {}", file_, line, cause));
}

}  // namespace cufft_bench
