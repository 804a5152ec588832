// Splits text into lines of cells.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace cufft_bench {

// It points into the text. A quoted cell may hold line breaks.
struct TextLine {
  std::int64_t number = 0;
  std::int64_t empty_lines_above = 0;
  std::string_view text;  // without its comment; of a line that is all comment, what follows the #
  bool is_comment = false;
  char separator = ' ';
  std::vector<std::string_view> cells;  // without the empty ones at the end
  std::size_t width = 0;                // with them

  // Empty past the end.
  [[nodiscard]] std::string_view cell(std::size_t column) const { return column < cells.size() ? cells[column] : ""; }
  // The first cell that is not empty, and its column.
  [[nodiscard]] std::string_view lead() const { return cell(indent()); }
  [[nodiscard]] std::size_t indent() const;
  // Headings match in any letter case, and `name` is in lower case.
  [[nodiscard]] std::optional<std::size_t> column_of(std::string_view name) const;
  [[nodiscard]] bool counts_from(std::size_t column) const;  // 0, 1, 2 to its end
  // They may differ in remarks and empty cells at the end.
  [[nodiscard]] bool is_shaped_like(const TextLine& other) const;
};

class TextLines {
 public:
  explicit TextLines(std::string_view text) : rest_(text) {}

  // The next line that is not empty, or false at the end. One that starts with a label such as #2, and has a number in
  // `column`, is no comment. Splitting stops once a line has more than max_values cells.
  bool read(TextLine& line, std::size_t column);
  // The same, less comments.
  bool read_row(TextLine& line, std::size_t column);

  // Tried before the other separators, which may then stand in a remark.
  void prefer(char separator) { preferred_ = separator; }

 private:
  [[nodiscard]] bool has_hash_label(const TextLine& comment, std::size_t column) const;

  std::string_view rest_;
  std::int64_t count_ = 0;
  std::int64_t empty_lines_ = 0;
  std::size_t width_ = 0;  // of the last line that was no comment
  bool saw_words_ = false;
  char preferred_ = ' ';
};

}  // namespace cufft_bench
