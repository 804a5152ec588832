#include "formats/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>

#include "core/errors.hpp"
#include "core/parse.hpp"

namespace cufft_bench {
namespace {

constexpr int max_header_lines = 10;

bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '"'; }

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// NaN and infinity count as numbers here, so that they are refused and never taken for a header.
std::optional<double> to_number(std::string_view field) {
  if (field.starts_with('+') && !field.substr(1).starts_with('-')) field.remove_prefix(1);
  double value = 0;
  const char* end = field.data() + field.size();
  const auto [stop, error] = std::from_chars(field.data(), end, value);
  if (stop != end || error == std::errc::invalid_argument) return std::nullopt;
  // Too large, or so small that it is 0.
  if (error == std::errc::result_out_of_range) return std::strtod(std::string(field).c_str(), nullptr);
  return value;
}

// The strongest separator in a line splits it. Blanks come in runs; the others part empty cells.
void split(std::string_view line, std::vector<std::string_view>& fields) {
  char separator = ' ';
  for (const char stronger : {',', '\t', ';'}) {
    if (line.find(stronger) != std::string_view::npos) separator = stronger;
  }
  // "1,\t2" has a comma for its separator, and "1,5\t2" for its decimal mark.
  if (separator == '\t' && line.find(",\t") != std::string_view::npos) separator = ',';
  fields.clear();
  for (std::size_t start = 0; start < line.size();) {
    const std::size_t end = std::min(line.find(separator, start), line.size());
    const std::string_view field = trim(line.substr(start, end - start));
    if (separator != ' ' || !field.empty()) fields.push_back(field);
    start = end + 1;
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

// Enough of a user's text to find it by, with nothing that a terminal would act on.
std::string quoted(std::string_view field) {
  std::string text(field.substr(0, 40));
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, '?');
  return fmt::format("'{}'", text);
}

class Parser {
 public:
  explicit Parser(std::string_view file) : file_(file) {}

  void add_line(std::string_view line) {
    ++line_;
    line = without_comment(line);
    split(line, fields_);
    if (fields_.empty()) return;
    if (table_.rows == 0 && is_header()) {
      if (++header_lines_ > max_header_lines) refuse(fmt::format("{} is not a number", quoted(fields_.front())));
      table_.headings.resize(fields_.size());
      std::ranges::transform(fields_, table_.headings.begin(), lower_case);
      return;
    }
    if (table_.rows == 0) {
      table_.columns = std::ssize(fields_);
      first_row_line_ = line_;
    }
    for (const std::string_view field : fields_) table_.values.push_back(value_of(field));
    if (std::ssize(fields_) != table_.columns) {
      refuse(fmt::format("it has {} values, and line {} has {}", fields_.size(), first_row_line_, table_.columns));
    }
    if (std::ssize(table_.values) > max_table_values)
      refuse(fmt::format("more than the limit of {} values", max_table_values));
    ++table_.rows;
    only_digit_pairs_ = only_digit_pairs_ && table_.columns == 2 && is_digit_pair(trim(line));
  }

  TextTable finish() {
    if (table_.rows == 0) throw UsageError(fmt::format("{}: it holds no numbers", file_));
    if (only_digit_pairs_ && table_.headings.size() != 2) {
      line_ = first_row_line_;
      refuse(
          "the comma may be a decimal mark or part two values; write decimals with a point, or add a header such as "
          "re,im");
    }
    return std::move(table_);
  }

 private:
  // A spreadsheet's error starts like a comment, but stands for a sample that must not be dropped.
  [[nodiscard]] std::string_view without_comment(std::string_view line) const {
    const auto start = line.find('#');
    if (start == std::string_view::npos) return line;
    for (const char* error : {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}) {
      if (line.substr(start).starts_with(error)) refuse(fmt::format("'{}' is not a number", error));
    }
    return line.substr(0, start);
  }

  // Words such as "re,im", or a title such as "Results of run 7". A line that is half numbers may be a mistyped row.
  [[nodiscard]] bool is_header() const {
    return !is_like_a_number(fields_.front()) &&
           2 * std::ranges::count_if(fields_, is_like_a_number) < std::ssize(fields_);
  }

  // A mistyped or missing first value must be an error, not a header that is dropped.
  static bool is_like_a_number(std::string_view field) {
    if (const auto word = lower_case(field); word == "na" || word == "n/a" || word == "null" || word == "none")
      return true;
    const auto first = field.find_first_not_of("+-.(\u2212");
    return to_number(field) || (first != std::string_view::npos && field[first] >= '0' && field[first] <= '9');
  }

  // Such as "-1,25".
  static bool is_digit_pair(std::string_view line) {
    const auto comma = line.find(',');
    return comma != std::string_view::npos && line.find_first_of(".;\t \"") == std::string_view::npos &&
           line.find_first_of("-+", comma) != comma + 1;
  }

  [[nodiscard]] double value_of(std::string_view field) const {
    std::optional<double> value = to_number(field);
    // A comma that did not split the line is a decimal mark.
    if (!value && std::ranges::count(field, ',') == 1) {
      std::string pointed(field);
      pointed[pointed.find(',')] = '.';
      value = to_number(pointed);
    }
    if (!value) refuse(field.empty() ? "a cell is empty" : fmt::format("{} is not a number", quoted(field)));
    if (!std::isfinite(*value)) refuse(fmt::format("{} is not a finite number", quoted(field)));
    return *value;
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw UsageError(fmt::format("{}:{}: {}", file_, line_, cause));
  }

  std::string_view file_;
  std::int64_t line_ = 0;
  std::int64_t first_row_line_ = 0;
  int header_lines_ = 0;
  bool only_digit_pairs_ = true;
  std::vector<std::string_view> fields_;
  TextTable table_;
};

}  // namespace

TextTable parse_text_table(std::string_view text, std::string_view file) {
  if (text.find('\0') != std::string_view::npos) {
    throw UsageError(fmt::format("{}: it is binary or UTF-16; save it as UTF-8 text", file));
  }
  Parser parser(file);
  while (!text.empty()) {
    const auto length = static_cast<std::size_t>(
        std::ranges::find_if(text, [](char letter) { return letter == '\n' || letter == '\r'; }) - text.begin());
    parser.add_line(text.substr(0, length));
    text.remove_prefix(length);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  }
  return parser.finish();
}

}  // namespace cufft_bench
