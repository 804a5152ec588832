// Which columns of a text file hold its signal. Columns count from 0 here, and from 1 for users.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/data_rows.hpp"
#include "formats/signal.hpp"

namespace cufft_bench {

struct SignalColumns {
  std::size_t real = 0;
  std::optional<std::size_t> imaginary;
  bool is_assumed = false;  // neither a heading nor the user called the two real and imaginary
};

struct ColumnPlace {
  std::size_t column = 0;
  const TextLine* header = nullptr;  // where it was found by name
};

// None, one or two names or numbers, in lower case.
std::vector<std::string> parse_column_choice(const ColumnChoice& choice);

// A name is looked for from the last line up.
std::optional<ColumnPlace> find_column(const std::string& wanted, const std::vector<TextLine>& above);

// As against nothing, or a title.
bool has_column_headings(const DataRows& rows);

// One column, two bare ones, or two that are headed real and imaginary. Any other file is refused, naming `flag`.
SignalColumns evident_columns(const DataRows& rows, std::string_view flag);

[[noreturn]] void refuse_for_want_of_choice(const DataRows& rows, std::string_view flag);

SignalColumns chosen_columns(DataRows& rows, const std::vector<std::string>& wanted, std::string_view flag);

}  // namespace cufft_bench
