#include "formats/signal_columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <initializer_list>
#include <span>

#include "core/errors.hpp"
#include "core/parse.hpp"
#include "formats/cell.hpp"

namespace cufft_bench {
namespace {

constexpr std::size_t max_columns_listed = 12;

bool is_numeral(std::string_view text) { return text.find_first_not_of("0123456789") == std::string_view::npos; }

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words(1);
  for (const char letter : lower_case(text.substr(0, 200))) {
    if (letter >= 'a' && letter <= 'z') {
      words.back() += letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

bool names_real_part(std::string_view heading) {
  return std::ranges::any_of(words_of(heading), [](const std::string& word) {
    return is_among(word, {"re", "real", "realteil", "i", "inphase"});
  });
}

bool names_imaginary_part(std::string_view heading) {
  return std::ranges::any_of(words_of(heading), [](const std::string& word) {
    return word.starts_with("imagin") || is_among(word, {"im", "imag", "q", "quadrature"});
  });
}

// A comment, or words with blanks between, is more often a title. Its first word can still show a header.
bool heads_columns(const TextLine& line, const TextLine& row) {
  const bool is_prose = line.separator == ' ' && (line.is_comment || (row.separator != ' ' && row.separator != '\t'));
  const bool is_list = !line.is_comment || line.separator == row.separator || line.cells.size() > 2;
  if (line.cells.size() == row.cells.size() && !is_prose && is_list) return true;
  if (!line.is_comment && line.separator == row.separator && line.separator != ' ' && line.cells.size() > 1)
    return true;
  return line.cells.size() > 1 &&
         is_among(words_of(line.text).front(), {"t", "time", "times", "second", "seconds", "x", "n", "index", "f",
                                                "freq", "frequency", "mag", "magnitude", "abs", "amplitude", "left"});
}

// An empty cell at the end of the first row counts if it has a heading.
std::size_t column_count(const DataRows& rows) {
  const TextLine* header = rows.line_above();
  std::size_t count = rows.first().cells.size();
  while (header != nullptr && count < rows.first().width && !may_be_sample(header->cell(count))) ++count;
  return count;
}

// Such as "1 'time', 2 'voltage'", by their headings or else their first values.
std::string listed_columns(const DataRows& rows) {
  const TextLine* header = rows.line_above();
  const TextLine& first = rows.first();
  const TextLine& labels = header != nullptr && header->cells.size() >= first.cells.size() ? *header : first;
  std::vector<std::string> items;
  for (std::size_t column = 0; column < std::min({labels.cells.size(), column_count(rows), max_columns_listed});
       ++column)
    items.push_back(fmt::format("{} {}", column + 1, quoted_cell(labels.cell(column))));
  return fmt::format("{}{}", fmt::join(items, ", "), first.cells.size() > max_columns_listed ? ", ..." : "");
}

// Some oscilloscopes head their channels with 1, 2, 3, after the time and above a line of units.
void warn_if_also_a_heading(DataRows& rows, const std::string& number, std::size_t column, std::string_view flag) {
  const std::vector<TextLine>& above = rows.preamble();
  for (const TextLine& line : std::span(above).last(std::min<std::size_t>(above.size(), 2))) {
    const std::size_t headed = std::ranges::find(line.cells, number) - line.cells.begin();
    if (line.cells.size() != rows.first().cells.size() || headed == line.cells.size() || headed == column) continue;
    rows.warn(line, fmt::format("{0}={1} counts from the left; for the heading '{1}', give {0}={2}", flag, number,
                                headed + 1));
  }
}

std::size_t chosen_column(DataRows& rows, const std::string& wanted, std::string_view flag) {
  const TextLine& first = rows.first();
  const auto refuse = [&](const TextLine& line, std::string_view cause) {
    rows.refuse(line,
                fmt::format("{}: {} {}; the columns are {}", flag, quoted_cell(wanted), cause, listed_columns(rows)));
  };
  const ColumnPlace place = find_column(wanted, rows.preamble()).value_or(ColumnPlace{first.width, nullptr});
  if (place.column >= first.width) refuse(first, "is not a column");
  if (const TextLine* header = place.header) {
    if (std::ranges::count(header->cells, wanted, lower_case) > 1) refuse(*header, "heads several, so give a number");
    if (header->width < first.cells.size() || (header->separator == ' ' && header->width > first.cells.size()))
      refuse(*header, "is in a line that does not match the rows, so give a number");
    if (const TextLine* above = rows.line_above(); above == header + 1 && to_real(above->cell(place.column)))
      rows.refuse(*above, fmt::format("it has a sample, but starts with {}", quoted_cell(above->cell(0))));
  } else {
    warn_if_also_a_heading(rows, wanted, place.column, flag);
  }
  return place.column;
}

}  // namespace

std::vector<std::string> parse_column_choice(const ColumnChoice& choice) {
  if (choice.value.empty()) return {};
  const auto is_bad_number = [](const std::string& item) {
    return is_numeral(item) && (item.size() > 9 || std::stoi(item) == 0);
  };
  // The comma of "V(a,b)" is part of one heading.
  const std::size_t comma = choice.value.find(',');
  if (choice.value.find('(') < comma && comma < choice.value.find(')')) return {lower_case(choice.value)};
  std::vector<std::string> items = split_list(choice.value);
  if (items.size() > 2 || std::ranges::any_of(items, is_bad_number)) {
    throw UsageError(fmt::format("{}: {} is not a heading or a number from 1, or two such for real and imaginary",
                                 choice.flag, quoted_cell(choice.value)));
  }
  return items;
}

std::optional<ColumnPlace> find_column(const std::string& wanted, const std::vector<TextLine>& above) {
  if (is_numeral(wanted)) return ColumnPlace{std::stoul(wanted) - 1, nullptr};
  for (std::size_t index = above.size(); index-- > 0;) {
    const auto& cells = above[index].cells;
    if (const auto cell = std::ranges::find(cells, wanted, lower_case); cell != cells.end())
      return ColumnPlace{static_cast<std::size_t>(cell - cells.begin()), &above[index]};
  }
  return std::nullopt;
}

bool has_column_headings(const DataRows& rows) {
  return std::ranges::any_of(rows.preamble(), [&](const TextLine& line) { return heads_columns(line, rows.first()); });
}

SignalColumns evident_columns(const DataRows& rows, std::string_view flag) {
  const TextLine& first = rows.first();
  const TextLine* above = rows.line_above();
  const std::size_t headings = above != nullptr && above->separator == first.separator ? above->cells.size() : 0;
  if (first.cells.size() == 1 && (first.width == 1 || headings <= 1)) return {};
  if (first.cells.size() == 2 && may_be_sample(first.cells[0]) && (rows.leading_column() == 0 || headings == 2) &&
      (headings != 2 || !to_real(above->cells[1]))) {
    for (const TextLine& line : rows.preamble()) {
      if (line.cells.size() != 2) continue;
      if (names_real_part(line.cells[0]) && names_imaginary_part(line.cells[1])) return {0, 1};
      if (names_imaginary_part(line.cells[0]) && names_real_part(line.cells[1])) return {1, 0};
    }
    if (!has_column_headings(rows)) return {.real = 0, .imaginary = 1, .is_assumed = true};
  }
  refuse_for_want_of_choice(rows, flag);
}

void refuse_for_want_of_choice(const DataRows& rows, std::string_view flag) {
  rows.refuse(rows.first(),
              fmt::format("it has {0} columns: {1}; choose one with {2}=NAME or {2}=N, or real and imaginary "
                          "with {2}=N,M",
                          column_count(rows), listed_columns(rows), flag));
}

SignalColumns chosen_columns(DataRows& rows, const std::vector<std::string>& wanted, std::string_view flag) {
  SignalColumns columns{chosen_column(rows, wanted.front(), flag), std::nullopt};
  if (wanted.size() == 2) columns.imaginary = chosen_column(rows, wanted.back(), flag);
  return columns;
}

}  // namespace cufft_bench
