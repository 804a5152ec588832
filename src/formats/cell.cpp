#include "formats/cell.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <limits>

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
  if (error != std::errc::result_out_of_range) return value;
  // What is too small must not pass for an exact 0.
  value = std::strtod(std::string(start, stop).c_str(), nullptr);
  return value != 0 ? value : std::numeric_limits<double>::denorm_min();
}

}  // namespace

std::optional<double> to_real(std::string_view cell) {
  if (const auto comma = cell.find(','); comma != npos && cell.find(',', comma + 1) == npos)
    return to_real(std::string(cell).replace(comma, 1, "."));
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
  // Of "#NV 2" and "#TODO later", only the second goes on in words.
  static const std::regex code(R"(^#(?![ -@])([^ ,;|\t"#:=a-z]{2,}|[^ ,;|\t"#:=]+[!?]|./.)($|[,;|\t"]| [-+.#\d]))");
  return text.starts_with('#') && has(text.substr(0, 40), code);
}

bool is_lost(std::string_view cell) {
  // The last is LibreOffice's Err:502, whose word is translated.
  static const std::regex word(
      R"(--?|[?.]|n/?a|<na>|nat|null|none|missing|err(or)?|invalid|ovld|overload|[^: ]+:5\d\d)", std::regex::icase);
  return starts_with_error_code(cell) || (cell.size() < 40 && std::regex_match(cell.begin(), cell.end(), word));
}

bool is_number(std::string_view cell) { return to_real(cell) || to_complex(cell); }

bool is_numeral(std::string_view cell) { return !cell.empty() && std::ranges::all_of(cell, is_digit); }

bool starts_like_number(std::string_view cell) {
  // Signs and brackets, the Unicode minus and dashes, a no-break space, and a second byte-order mark.
  const auto first = cell.find_first_not_of("+-.([{<>'$ \u2212\u2013\u2014\u00a0\ufeff");
  return first != npos && (is_digit(cell[first]) || cell.ends_with("\u221e"));
}

bool is_value(std::string_view cell) { return starts_like_number(cell) || is_number(cell) || is_lost(cell); }

bool is_word(std::string_view cell) { return !cell.empty() && !is_value(cell); }

bool has(std::string_view text, const std::regex& pattern) {
  return std::regex_search(text.begin(), text.begin() + std::min<std::size_t>(text.size(), 200), pattern);
}

std::string quoted_cell(std::string_view cell) {
  constexpr std::size_t longest = 60;
  const std::string escaped = fmt::format("{:?}", cell.substr(0, longest));
  return fmt::format("'{}'", escaped.substr(1, escaped.size() - 2));
}

}  // namespace cufft_bench
