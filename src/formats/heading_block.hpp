// Where a text file's heading block ends and its rectangle starts, by the rule in docs/fft_apply.md.
#pragma once

#include "formats/text_lines.hpp"

namespace cufft_bench {

inline constexpr std::size_t max_heading_lines = 1000;

struct HeadingBlock {
  std::vector<TextLine> lines;       // with the comments
  TextLine header;                   // the last that is no comment; it has no cells if there is none
  std::vector<TextLine> first_rows;  // those that were read with them; none if no line has a number
  std::size_t column = 0;            // the wanted one, from 0
  std::int64_t settings = 0;         // how many of the last lines could also be rows with labels
};

// `wanted` is a column's heading in lower case or its number from 1, or empty for all columns.
HeadingBlock read_heading_block(TextLines& source, std::string_view wanted);

}  // namespace cufft_bench
