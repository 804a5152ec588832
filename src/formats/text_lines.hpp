// Splits text into lines of cells.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace cufft_bench {

inline constexpr std::int64_t max_table_values = std::int64_t{1} << 28;

// It points into the text.
struct TextLine {
  std::int64_t number = 0;
  std::string_view text;  // without its comment; of a line that is all comment, the comment
  bool is_comment = false;
  char separator = ' ';
  std::vector<std::string_view> cells;  // without the empty ones at the end
  std::size_t width = 0;                // with them

  // Empty past the end.
  [[nodiscard]] std::string_view cell(std::size_t column) const { return column < cells.size() ? cells[column] : ""; }
  [[nodiscard]] std::size_t first_filled_column() const;
};

class TextLines {
 public:
  explicit TextLines(std::string_view text) : rest_(text) {}

  // False at the end. It stops splitting a line once that has more than max_table_values cells.
  bool read(TextLine& line);

 private:
  std::string_view rest_;
  std::int64_t count_ = 0;
};

}  // namespace cufft_bench
