#include "formats/text_lines.hpp"

#include <algorithm>
#include <boost/tokenizer.hpp>
#include <utility>

#include "core/parse.hpp"
#include "formats/cell.hpp"
#include "formats/numbers.hpp"

namespace cufft_bench {
namespace {

constexpr auto npos = std::string_view::npos;

std::string_view strip(std::string_view text, std::string_view padding) {
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

// Cells stay where they are in the text, so the tokenizer's copy of them is thrown away.
struct NoCopy {
  void operator+=(char /*letter*/) {}
};

void split_at(std::string_view text, char separator, std::vector<std::string_view>& cells) {
  // Brackets protect the comma of Octave's (1,2). A lone quote is a letter, as in 5" pipe.
  const auto count = [&](char letter) { return text.find(letter) == npos ? 0 : std::ranges::count(text, letter); };
  const char* quotes = count('"') % 2 != 0 ? "" : count('"') > 0 ? "\"" : count('(') == count(')') ? "()" : "";
  boost::escaped_list_separator<char> next_cell("", {separator}, quotes);
  cells.clear();
  NoCopy copy;
  auto next = text.begin();
  for (auto start = next; std::ssize(cells) <= max_values && next_cell(next, text.end(), copy); start = next)
    cells.emplace_back(start, next != start && next[-1] == separator ? next - 1 : next);
}

// A line goes on past a break if a quote opens a cell there, and one closes it.
std::size_t line_end(std::string_view text) {
  const auto is_among = [&](std::size_t at, std::string_view set) {
    return at >= text.size() || set.find(text[at]) != npos;
  };
  std::size_t at = 0;
  for (; at < text.size() && text[at] != '\n' && text[at] != '\r'; ++at) {
    if (text[at] != '"' || !is_among(at - 1, ",;|\t") || text.starts_with("# ")) continue;
    std::size_t close = text.find('"', at + 1);
    while (close != npos && text.substr(close).starts_with("\"\"")) close = text.find('"', close + 2);
    if (close != npos && is_among(close + 1, ",;|\t\r\n")) at = close;
  }
  return at;
}

std::size_t comment_start(std::string_view text) {
  bool quoted = false;
  const std::size_t start = text.find_first_not_of(" \t");
  const bool in_numbers = starts_like_number(strip(text, " \t\""));
  for (std::size_t at = text.find('#') == npos ? npos : 0; at < text.size(); ++at) {
    quoted ^= text[at] == '"';
    if (quoted || text[at] != '#' || starts_with_error_code(text.substr(at))) continue;
    // "Sample #" is a heading, and "#2" a label.
    const bool stands_alone = at > start && text[at - 1] == ' ' && text.substr(at).starts_with("# ");
    if (at == start || stands_alone || (in_numbers && !starts_like_number(text.substr(at + 1, 1)))) return at;
  }
  return npos;
}

// Blanks come in runs, and also stand inside a complex number: "1 + 2i", or "1 2j" alone on a line.
void join_at_blanks(std::vector<std::string_view>& cells) {
  std::erase(cells, "");
  std::size_t kept = 0;
  for (std::size_t first = 0; first < cells.size(); ++first) {
    const bool has_lone_sign = first + 2 < cells.size() && (cells[first + 1] == "+" || cells[first + 1] == "-");
    const std::size_t last = has_lone_sign ? first + 2 : (cells.size() == 2 ? 1 : first);
    const std::string_view joined(cells[first].begin(), cells[last].end());
    const bool is_one = last > first && to_complex(joined);
    cells[kept++] = is_one ? joined : cells[first];
    if (is_one) first = last;
  }
  cells.resize(kept);
}

void split(TextLine& line, char preferred) {
  std::string_view text = line.text;
  if (text.starts_with('[') && text.find(']') == text.size() - 1) text = text.substr(1, text.size() - 2);
  const auto parts = [&](char separator) {
    if (separator != ' ' && text.find(separator) == npos) return false;
    split_at(text, line.separator = separator, line.cells);
    if (separator == ' ') join_at_blanks(line.cells);
    for (std::string_view& cell : line.cells) cell = strip(cell, " \t\"");
    return line.cells.size() > 1;
  };
  // The strongest, but sooner one that sets a number apart. In "1,\t2" the tab is only padding.
  const std::string_view strongest_first = text.find(",\t") == npos ? ";|\t," : ";|,";
  const auto parts_number = [&](char one) { return parts(one) && std::ranges::any_of(line.cells, is_number); };
  if ((preferred == ' ' || !parts(preferred)) && std::ranges::none_of(strongest_first, parts_number) &&
      std::ranges::none_of(strongest_first, parts))
    parts(' ');
  line.width = line.cells.size();
  // A lone "" is how a missing value is written in one column.
  while (line.width > 1 && !line.cells.empty() && line.cells.back().empty()) line.cells.pop_back();
}

}  // namespace

std::size_t TextLine::indent() const {
  return std::ranges::find_if_not(cells, &std::string_view::empty) - cells.begin();
}

std::optional<std::size_t> TextLine::column_of(std::string_view name) const {
  const auto found = name.empty() ? cells.end() : std::ranges::find(cells, name, lower_case);
  return found == cells.end() ? std::nullopt : std::optional(found - cells.begin());
}

bool TextLine::counts_from(std::size_t column) const {
  int count = 0;
  return cells.size() > 1 &&
         std::all_of(cells.begin() + column, cells.end(), [&](auto one) { return one == std::to_string(count++); });
}

bool TextLine::is_shaped_like(const TextLine& other) const {
  const auto last_value = [](const TextLine& line) {
    return std::ranges::find_if(line.cells.rbegin(), line.cells.rend(), is_value).base() - line.cells.begin();
  };
  return separator == other.separator &&
         (width == other.width || (separator != ' ' && last_value(*this) == last_value(other)));
}

bool TextLines::has_hash_label(const TextLine& comment, std::size_t column) const {
  const std::string_view label = comment.cell(0);
  const std::string_view sample = comment.cell(column);
  // "#0.5,2" is a row that was taken out, and so is "#1 2" where there is no header.
  if (column == 0 || comment.text.starts_with(' ') || (to_real(label) && !is_numeral(label))) return false;
  if (is_numeral(label) && comment.separator != ' ')
    return comment.separator == preferred_ || sample.empty() || is_number(sample);
  return is_number(sample) && comment.width == width_ && (comment.separator != ' ' || saw_words_);
}

bool TextLines::read(TextLine& line, std::size_t column) {
  for (; !rest_.empty(); ++empty_lines_) {
    const std::string_view whole = rest_.substr(0, line_end(rest_));
    rest_.remove_prefix(whole.size());
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
    line.number = ++count_;
    count_ += std::ranges::count(whole, '\n');

    const std::size_t comment = comment_start(whole);
    line.is_comment = comment != npos && strip(whole.substr(0, comment), " \t").empty();
    line.text = line.is_comment ? whole.substr(comment + 1) : strip(whole.substr(0, comment), " ");
    split(line, preferred_);
    // A spreadsheet fills a cell that is too narrow for its number with #.
    if (line.is_comment ? !line.text.empty() && strip(line.text, "#").empty() : line.cells.empty()) continue;
    if (line.is_comment && !has_hash_label(line, column)) return true;
    line.is_comment = false;
    line.empty_lines_above = std::exchange(empty_lines_, 0);
    width_ = line.width;
    saw_words_ |= !starts_like_number(line.lead());
    return true;
  }
  return false;
}

bool TextLines::read_row(TextLine& line, std::size_t column) {
  while (read(line, column)) {
    if (!line.is_comment) return true;
  }
  return false;
}

}  // namespace cufft_bench
