#include "formats/signal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/parse.hpp"
#include "formats/cell.hpp"
#include "formats/npy.hpp"
#include "formats/text_numbers.hpp"
#include "formats/wav.hpp"

namespace cufft_bench {
namespace {

// None, one or two headings or numbers, in lower case.
std::vector<std::string> parse_choice(const ColumnChoice& choice) {
  if (choice.value.empty()) return {};
  // The comma of "V(a,b)" is part of one heading.
  const std::size_t comma = choice.value.find(',');
  if (choice.value.find('(') < comma && comma < choice.value.find(')')) return {lower_case(choice.value)};
  std::vector<std::string> items = split_list(choice.value);
  const auto is_bad = [](const std::string& item) {
    return is_numeral(item) && (item.size() > 9 || std::stoi(item) == 0);
  };
  if (items.size() > 2 || std::ranges::any_of(items, is_bad)) {
    throw UsageError(fmt::format("{}: {} is not a heading or a number from 1, or two such for real and imaginary",
                                 choice.flag, quoted_cell(choice.value)));
  }
  return items;
}

Numbers checked(Numbers numbers, std::string_view file) {
  const auto bad = std::ranges::find_if_not(numbers.values, [](double value) { return std::isfinite(value); });
  if (bad != numbers.values.end()) {
    const std::int64_t row = (bad - numbers.values.begin()) / (std::ssize(numbers.values) / numbers.rows);
    throw UsageError(fmt::format("{}: row {} has {}, which is not a finite number", file, row + 1, *bad));
  }
  numbers.place = file;
  return numbers;
}

Numbers signal_of_array(const Numbers& array, std::string_view file, std::vector<std::string> wanted,
                        std::string_view flag) {
  const bool is_one_row = wanted.empty() && array.rows == 1 && array.rate == 0;
  const std::int64_t columns = is_one_row ? 1 : array.columns;
  if (wanted.empty() && columns == 1) wanted = {"1"};
  const auto is_column = [&](const std::string& one) { return is_numeral(one) && std::stoi(one) <= columns; };
  if (wanted.empty() || !std::ranges::all_of(wanted, is_column) || (array.is_complex && wanted.size() == 2)) {
    throw UsageError(fmt::format("{0}: it has {1} {2}{3}; choose one with {4}=N{5}", file, columns,
                                 array.rate > 0 ? "channel" : "column", columns == 1 ? "" : "s", flag,
                                 array.is_complex ? "" : fmt::format(", or real and imaginary with {}=N,M", flag)));
  }
  Numbers signal{.rows = array.rows * array.columns / columns,
                 .is_complex = array.is_complex || wanted.size() == 2,
                 .rate = array.rate};
  const std::int64_t parts = array.is_complex ? 2 : 1;
  const std::int64_t real = (std::stoi(wanted.front()) - 1) * parts;
  const std::int64_t imaginary = array.is_complex ? real + 1 : std::stoi(wanted.back()) - 1;
  signal.values.reserve(2 * signal.rows);
  for (std::size_t row = 0; row < array.values.size(); row += columns * parts) {
    signal.values.push_back(array.values[row + real]);
    signal.values.push_back(signal.is_complex ? array.values[row + imaginary] : 0);
  }
  return checked(std::move(signal), file);
}

}  // namespace

Numbers parse_signal(std::string_view bytes, std::string_view file, const ColumnChoice& choice) {
  const std::vector<std::string> wanted = parse_choice(choice);
  if (bytes.starts_with(npy_magic)) return signal_of_array(parse_npy(bytes, file), file, wanted, choice.flag);
  if (is_wav(bytes)) return signal_of_array(parse_wav(bytes, file), file, wanted, choice.flag);
  return parse_text_signal(bytes, file, wanted, choice.flag);
}

Numbers parse_grid(std::string_view bytes, std::string_view file) {
  if (is_wav(bytes)) throw UsageError(fmt::format("{}: it is a WAV file; a grid is text or .npy", file));
  if (!bytes.starts_with(npy_magic)) return parse_text_grid(bytes, file);
  Numbers grid = checked(parse_npy(bytes, file), file);
  if (grid.is_complex) throw UsageError(fmt::format("{}: it is complex, and a grid is real", file));
  return grid;
}

}  // namespace cufft_bench
