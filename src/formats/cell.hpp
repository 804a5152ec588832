// What one cell of a text file holds.
#pragma once

#include <complex>
#include <optional>
#include <string>
#include <string_view>

namespace cufft_bench {

// With a decimal point or comma. NaN and infinity count, so that they are refused and never taken for a heading.
std::optional<double> to_real(std::string_view cell);

// As NumPy, MATLAB and Octave write it: (1+2j), 1 + 2i, 2i or (1,2). Nothing for a real number.
std::optional<std::complex<double>> to_complex(std::string_view cell);

// A spreadsheet's #N/A or #DIV/0!, in any language, which starts like a comment.
bool starts_with_error_code(std::string_view text);

// What programs write where they have no value.
bool marks_lost_value(std::string_view cell);

bool is_number_or_lost(std::string_view cell);

// A number, a mistyped one or a lost one: what must be refused sooner than passed over as a heading.
bool may_be_sample(std::string_view cell);

// Enough of a user's text to find it by, with nothing that a terminal would act on.
std::string quoted_cell(std::string_view cell);

}  // namespace cufft_bench
