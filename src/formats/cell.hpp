// What one cell of a text file holds.
#pragma once

#include <complex>
#include <optional>
#include <regex>
#include <string>
#include <string_view>

namespace cufft_bench {

// With a decimal point or comma. NaN and infinity count, so that they are refused and never taken for a heading.
std::optional<double> to_real(std::string_view cell);
// As NumPy, MATLAB and Octave write it: (1+2j), 1 + 2i, 2i or (1,2). Nothing for a real number.
std::optional<std::complex<double>> to_complex(std::string_view cell);

bool is_number(std::string_view cell);
bool is_numeral(std::string_view cell);
bool starts_like_number(std::string_view cell);      // as a mistyped number, a date and a time also do
bool starts_with_error_code(std::string_view text);  // a spreadsheet's #N/A or #DIV/0!, in any language
bool is_lost(std::string_view cell);                 // what programs write where they have no value
bool is_value(std::string_view cell);                // any of those: it is refused sooner than passed over
bool is_word(std::string_view cell);                 // anything else that is not empty

// It searches only the start of a long text, since the matcher recurses for each letter.
bool has(std::string_view text, const std::regex& pattern);

// Enough of a user's text to find it by, with nothing that a terminal would act on.
std::string quoted_cell(std::string_view cell);

}  // namespace cufft_bench
