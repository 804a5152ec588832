// A signal's samples, from a text file of one or more columns.
#pragma once

#include <complex>
#include <string>
#include <string_view>
#include <vector>

namespace cufft_bench {

struct Signal {
  std::vector<std::complex<double>> samples;
  bool is_complex = false;
  std::vector<std::string> warnings;  // each with the file and the line
};

struct ColumnChoice {
  std::string_view flag = "--column";  // for messages
  // A heading, or a number from 1; or two with a comma, for real and imaginary. Empty leaves it to the file.
  std::string_view value;
};

// Throws UsageError with `file`, the line and the cause.
Signal parse_signal(std::string_view text, std::string_view file, const ColumnChoice& choice = {});

}  // namespace cufft_bench
