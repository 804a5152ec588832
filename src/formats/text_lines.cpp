#include "formats/text_lines.hpp"

#include <algorithm>

#include "formats/cell.hpp"

namespace cufft_bench {
namespace {

constexpr auto npos = std::string_view::npos;

std::string_view trim(std::string_view text, std::string_view padding) {
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

// Quotes protect a separator, and so do the brackets of Octave's (1,2).
std::size_t find_unprotected(std::string_view text, char wanted, std::size_t from = 0) {
  for (std::size_t at = from; at < text.size(); ++at) {
    if (text[at] == wanted) return at;
    if (text[at] != '"' && text[at] != '(') continue;
    at = text.find(text[at] == '(' ? ')' : '"', at + 1);
    if (at == npos) break;
  }
  return npos;
}

// The strongest in the line.
char separator_of(std::string_view text) {
  for (const char separator : {';', '|', '\t', ','}) {
    if (text.find(separator) == npos || find_unprotected(text, separator) == npos) continue;
    // "1,\t2" has a comma for its separator, and "1,5\t2" for its decimal mark.
    if (separator != '\t' || text.find(",\t") == npos) return separator;
  }
  return ' ';
}

// Blanks also stand inside a complex number: "1 + 2i", or "1 2j" alone on a line.
void join_complex_parts(std::vector<std::string_view>& cells) {
  std::size_t kept = 0;
  for (std::size_t first = 0; first < cells.size(); ++first) {
    const bool has_lone_sign = first + 2 < cells.size() && (cells[first + 1] == "+" || cells[first + 1] == "-");
    const bool is_pair = first == 0 && cells.size() == 2 && (cells[1].ends_with('i') || cells[1].ends_with('j'));
    std::string_view cell = cells[first];
    if (has_lone_sign || is_pair) {
      const std::size_t last = first + (has_lone_sign ? 2 : 1);
      if (const std::string_view joined(cell.begin(), cells[last].end()); to_complex(joined)) {
        cell = joined;
        first = last;
      }
    }
    cells[kept++] = cell;
  }
  cells.resize(kept);
}

void split(TextLine& line) {
  std::string_view text = line.text;
  if (text.starts_with('[') && text.find(']') == text.size() - 1) text = text.substr(1, text.size() - 2);
  line.separator = separator_of(text);
  line.cells.clear();
  for (std::size_t start = 0; start <= text.size() && std::ssize(line.cells) <= max_table_values;) {
    const std::size_t end = std::min(find_unprotected(text, line.separator, start), text.size());
    // Blanks come in runs; the other separators part empty cells.
    if (line.separator != ' ' || end > start) line.cells.push_back(trim(text.substr(start, end - start), " \t\""));
    start = end + 1;
  }
  if (line.separator == ' ') join_complex_parts(line.cells);
  line.width = line.cells.size();
  // A lone "" is how a missing value is written in one column.
  while (line.width > 1 && !line.cells.empty() && line.cells.back().empty()) line.cells.pop_back();
}

std::size_t comment_start(std::string_view text) {
  std::size_t start = find_unprotected(text, '#');
  if (start == npos) return npos;
  // A heading such as "Sample #" or "CH #1" goes on.
  const std::string_view before = trim(text.substr(0, start), " \t");
  const bool in_words = !before.empty() && !may_be_sample(trim(before.substr(0, before.find_first_of(",;|\t ")), "\""));
  while (start != npos && (starts_with_error_code(text.substr(start)) || (in_words && text.substr(start, 2) != "# ")))
    start = find_unprotected(text, '#', start + 1);
  return start;
}

}  // namespace

std::size_t TextLine::first_filled_column() const {
  const auto filled = std::ranges::find_if_not(cells, &std::string_view::empty);
  return filled == cells.end() ? 0 : filled - cells.begin();
}

bool TextLines::read(TextLine& line) {
  if (rest_.empty()) return false;
  const std::string_view whole(
      rest_.begin(), std::ranges::find_if(rest_, [](char letter) { return letter == '\n' || letter == '\r'; }));
  rest_.remove_prefix(whole.size());
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));

  const std::size_t comment = comment_start(whole);
  line.number = ++count_;
  line.is_comment = comment != npos && trim(whole.substr(0, comment), " \t").empty();
  line.text = trim(line.is_comment ? whole.substr(comment + 1) : whole.substr(0, comment), " ");
  split(line);
  return true;
}

}  // namespace cufft_bench
