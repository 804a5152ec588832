// NumPy's .npy files, of up to two axes.
#pragma once

#include <string>
#include <string_view>

#include "formats/numbers.hpp"

namespace cufft_bench {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

// One axis gives one column. Throws UsageError with `file` and the cause.
Numbers parse_npy(std::string_view bytes, std::string_view file);

// One column gives one axis.
std::string format_npy(const Numbers& numbers, bool as_double);

}  // namespace cufft_bench
