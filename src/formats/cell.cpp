#include "formats/cell.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>

#include "core/parse.hpp"

namespace cufft_bench {
namespace {

constexpr auto npos = std::string_view::npos;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// Removes the next letter, and the blanks around it, if it is one of `letters`.
bool take(std::string_view& text, std::string_view letters) {
  const auto skip_blanks = [&] { text.remove_prefix(std::min(text.find_first_not_of(' '), text.size())); };
  skip_blanks();
  if (text.empty() || letters.find(text.front()) == npos) return false;
  text.remove_prefix(1);
  skip_blanks();
  return true;
}

std::optional<double> take_number(std::string_view& text) {
  if (text.starts_with('+') && !text.substr(1).starts_with('-')) text.remove_prefix(1);
  double value = 0;
  const char* start = text.data();
  const auto [stop, error] = std::from_chars(start, start + text.size(), value);
  if (error == std::errc::invalid_argument) return std::nullopt;
  text.remove_prefix(stop - start);
  // Too large, or so small that it is 0.
  if (error == std::errc::result_out_of_range) return std::strtod(std::string(start, stop).c_str(), nullptr);
  return value;
}

}  // namespace

std::optional<double> to_real(std::string_view cell) {
  std::string pointed;
  if (const auto comma = cell.find(','); comma != npos) {
    pointed = cell;
    pointed[comma] = '.';
    cell = pointed;
  }
  const std::optional<double> value = take_number(cell);
  return cell.empty() ? value : std::nullopt;
}

std::optional<std::complex<double>> to_complex(std::string_view cell) {
  constexpr std::string_view units = "ijIJ";
  const bool bracketed = take(cell, "(");
  const auto ends = [&] { return take(cell, ")") == bracketed && cell.empty(); };
  const std::optional<double> first = take_number(cell);
  if (!first) return std::nullopt;
  const bool spaced = cell.starts_with(' ');
  if (take(cell, units)) return ends() ? std::optional(std::complex(0.0, *first)) : std::nullopt;

  const bool is_pair = bracketed && take(cell, ",");
  const bool negative = take(cell, "-");
  if (!is_pair && !negative && !take(cell, "+") && !spaced) return std::nullopt;
  const std::optional<double> second = take_number(cell);
  if (!second || take(cell, units) == is_pair || !ends()) return std::nullopt;
  return std::complex(*first, negative ? -*second : *second);
}

bool starts_with_error_code(std::string_view text) {
  if (!text.starts_with('#')) return false;
  // None is longer, and a line of many # must not be searched once for each.
  constexpr std::size_t longest = 40;
  text = text.substr(1, longest);
  const std::string_view code = text.substr(0, text.find_first_of(",;|\t\""));
  const std::string_view word = code.substr(0, code.find(' '));
  if (word.size() < 2 || word.find_first_of("#:=") != npos || static_cast<unsigned char>(word.front()) < 'A')
    return false;
  const bool in_capitals = std::ranges::none_of(word, [](char letter) { return letter >= 'a' && letter <= 'z'; });
  const bool is_marked = word.ends_with('!') || word.ends_with('?') || (word.size() == 3 && word[1] == '/');
  // Of "#NV 2" and "#TODO later", only the second goes on in words.
  const std::string_view after = code.substr(std::min(code.size(), word.size() + 1));
  return (in_capitals || is_marked) && (after.empty() || after.find_first_of("0123456789+-.#") == 0);
}

bool marks_lost_value(std::string_view cell) {
  constexpr std::array<std::string_view, 17> words{"",    "-",       "--",    "?",    ".",       "na",
                                                   "n/a", "<na>",    "nat",   "null", "none",    "missing",
                                                   "err", "invalid", "error", "ovld", "overload"};
  // LibreOffice's Err:502, whose word is translated.
  const bool is_numbered_error = cell.size() > 4 && cell.find_first_of(": ") == cell.size() - 4 &&
                                 cell.substr(cell.size() - 4).starts_with(":5") && is_digit(cell.back());
  return is_numbered_error || starts_with_error_code(cell) || std::ranges::count(words, lower_case(cell)) > 0;
}

bool is_number_or_lost(std::string_view cell) { return marks_lost_value(cell) || to_real(cell) || to_complex(cell); }

bool may_be_sample(std::string_view cell) {
  if (is_number_or_lost(cell)) return true;
  // Signs and brackets, the Unicode minus and dashes, a no-break space, and a second byte-order mark.
  const auto first = cell.find_first_not_of("+-.([<>'$ \u2212\u2013\u2014\u00a0\ufeff");
  return first != npos && (is_digit(cell[first]) || cell.ends_with("\u221e"));
}

std::string quoted_cell(std::string_view cell) {
  constexpr std::size_t longest = 60;
  const std::string escaped = fmt::format("{:?}", cell.substr(0, longest));
  return fmt::format("'{}'", escaped.substr(1, escaped.size() - 2));
}

}  // namespace cufft_bench
