// A signal or a grid from a user's file, which its first bytes show to be .npy, WAV or text.
#pragma once

#include <string_view>

#include "formats/numbers.hpp"

namespace cufft_bench {

struct ColumnChoice {
  std::string_view flag = "--column";  // for messages
  // A heading, or a number from 1; or two with a comma, for real and imaginary. Empty leaves it to the file.
  std::string_view value;
};

// One column, with an imaginary part for every sample, even if the signal is not complex.
// Both throw UsageError with `file`, the place and the cause.
Numbers parse_signal(std::string_view bytes, std::string_view file, const ColumnChoice& choice = {});

Numbers parse_grid(std::string_view bytes, std::string_view file);

}  // namespace cufft_bench
