// The names and launch shapes of the textbook's kernels.
#pragma once

#include "core/array.hpp"

namespace cufft_bench {

enum class TextbookKernel : std::uint8_t { bit_reversal, butterfly, transpose, multiply };

constexpr std::array<std::string_view, 4> words_for(TextbookKernel /*tag*/) {
  return {"bit_reversal", "butterfly", "transpose", "multiply"};
}

inline constexpr int textbook_block = 256;
inline constexpr int multiply_points_per_thread = 4;

// For cudaLaunchKernel.
const void* textbook_entry(TextbookKernel kernel, Precision precision);

}  // namespace cufft_bench
