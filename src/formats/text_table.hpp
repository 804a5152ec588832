// Numbers in rows and columns, as people, spreadsheets and numpy save them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text_lines.hpp"

namespace cufft_bench {

inline constexpr std::size_t max_text_bytes = std::size_t{4} << 30;

struct TextTable {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<double> values;         // row by row
  std::vector<std::string> headings;  // of the last header line, in lower case
  std::vector<std::string> warnings;  // each with the file and the line
};

// Throws UsageError with `file`, the line and the cause.
TextTable parse_text_table(std::string_view text, std::string_view file);

// The same, where every cell is to be a value: a row or column of labels is refused, or if in doubt warned of.
TextTable parse_grid(std::string_view text, std::string_view file);

}  // namespace cufft_bench
