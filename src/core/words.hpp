// Enumerations as the words that flags, case names and result files use.
#pragma once

#include <cstddef>
#include <string_view>

namespace cufft_bench {

// An enumeration joins by declaring words_for(Enum), which returns its words in the order of its values.
template <class Enum>
constexpr std::string_view word(Enum value) {
  return words_for(value)[static_cast<std::size_t>(value)];
}

}  // namespace cufft_bench
