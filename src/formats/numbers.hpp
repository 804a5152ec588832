// The numbers in a user's file, whatever its format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace cufft_bench {

inline constexpr std::size_t max_file_bytes = std::size_t{4} << 30;
inline constexpr std::int64_t max_values = std::int64_t{1} << 28;

struct Numbers {
  std::int64_t rows = 0;
  std::int64_t columns = 1;
  bool is_complex = false;
  std::vector<double> values{};         // row by row; a complex one takes two
  int rate = 0;                         // rows a second, if the file tells
  std::string place{};                  // the file, and in text the line, where they start
  std::vector<std::string> warnings{};  // each with the file and the line
};

}  // namespace cufft_bench
