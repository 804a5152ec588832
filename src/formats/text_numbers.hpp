// A signal or a grid from text. Both throw UsageError with `file`, the line and the cause.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "formats/numbers.hpp"

namespace cufft_bench {

// One column, with an imaginary part for every sample. `wanted` has up to two headings in lower case or numbers from 1,
// and messages name `flag` as the way to choose them.
Numbers parse_text_signal(std::string_view text, std::string_view file, std::span<const std::string> wanted,
                          std::string_view flag);

// Every cell is a real value. A row or column of labels is refused, or if in doubt warned of.
Numbers parse_text_grid(std::string_view text, std::string_view file);

}  // namespace cufft_bench
