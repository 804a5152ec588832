#include "core/parse.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <unordered_set>

#include "core/errors.hpp"

namespace cufft_bench {
namespace {

[[noreturn]] void refuse_overflow(std::string_view item) {
  throw UsageError(fmt::format("'{}' overflows 64 bits; give a smaller number", item));
}

std::int64_t parse_integer(std::string_view digits, std::string_view item) {
  digits = trim(digits);
  std::int64_t value = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value);
  if (error == std::errc::result_out_of_range) refuse_overflow(item);
  if (error != std::errc{} || stop != end) {
    throw UsageError(fmt::format("'{}' is not a whole number; write it like 2048 or 2^11", item));
  }
  if (value < 0) throw UsageError(fmt::format("'{}' is negative; give 1 or more", item));
  return value;
}

std::vector<std::int64_t> parse_count_or_range(std::string_view item) {
  const auto dots = item.find("..");
  if (dots == std::string_view::npos) return {parse_count(item)};
  if (trim(item.substr(0, dots)).empty() || trim(item.substr(dots + 2)).empty()) {
    throw UsageError(fmt::format("the range '{}' lacks an end; write it like 256..4096", item));
  }
  const std::int64_t low = parse_count(item.substr(0, dots));
  const std::int64_t high = parse_count(item.substr(dots + 2));
  if (low > high) throw UsageError(fmt::format("the range '{}' runs backwards; write {}..{}", item, high, low));

  std::vector<std::int64_t> powers;
  for (int exponent = 0; exponent < 63; ++exponent) {
    const std::int64_t power = std::int64_t{1} << exponent;
    if (power >= low && power <= high) powers.push_back(power);
  }
  if (powers.empty()) throw UsageError(fmt::format("the range '{}' holds no power of two; list the values", item));
  return powers;
}

double bytes_in_unit(std::string_view unit) {
  if (unit.empty() || unit == "b") return 1;
  const auto prefix = std::string_view("kmgt").find(unit.front());
  const auto suffix = unit.substr(1);
  if (prefix == std::string_view::npos || (!suffix.empty() && suffix != "b" && suffix != "i" && suffix != "ib")) {
    throw UsageError(fmt::format("'{}' is not a unit; use B, KiB, MiB, GiB, TiB, or kB, MB, GB, TB", unit));
  }
  return std::pow(suffix == "b" ? 1000.0 : 1024.0, static_cast<double>(prefix + 1));
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    pieces.push_back(trim(text.substr(start, end - start)));
    start = end + 1;
  }
  return pieces;
}

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> items;
  for (const std::string_view item : split(text, ',')) {
    if (!item.empty()) items.push_back(lower_case(item));
  }
  if (items.empty()) throw UsageError("the value is empty; give at least one");
  return items;
}

std::int64_t parse_count(std::string_view item) {
  item = trim(item);
  const auto caret = item.find('^');
  const std::int64_t base = parse_integer(item.substr(0, caret), item);
  if (base == 0) throw UsageError(fmt::format("'{}' is zero; give 1 or more", item));
  if (caret == std::string_view::npos) return base;

  std::int64_t power = 1;
  for (auto exponent = parse_integer(item.substr(caret + 1), item); exponent > 0 && base > 1; --exponent) {
    if (__builtin_mul_overflow(power, base, &power)) refuse_overflow(item);
  }
  return power;
}

std::vector<std::int64_t> parse_counts(std::string_view text) {
  std::vector<std::int64_t> counts;
  std::unordered_set<std::int64_t> seen;
  for (const auto& item : split_list(text)) {
    // "1,024" would otherwise quietly mean 1 and 24.
    if (item.size() == 3 && item.front() == '0' && item.find_first_not_of("0123456789") == std::string::npos) {
      throw UsageError(fmt::format("'{}' looks like a group of thousands; write numbers without separators", item));
    }
    for (const std::int64_t count : parse_count_or_range(item)) {
      if (seen.insert(count).second) counts.push_back(count);
    }
  }
  return counts;
}

std::int64_t parse_bytes(std::string_view text) {
  const std::string item = lower_case(trim(text));
  if (item.find('^') != std::string::npos) return parse_count(item);

  double number = 0;
  const char* end = item.data() + item.size();
  const auto [stop, error] = std::from_chars(item.data(), end, number);
  if (error != std::errc{} || !std::isfinite(number)) {
    throw UsageError(fmt::format("'{}' is not a size; write it like 1GiB or 256MiB", text));
  }
  const double bytes = number * bytes_in_unit(trim({stop, end}));
  if (bytes < 1) throw UsageError(fmt::format("'{}' is less than one byte; write it like 1GiB or 256MiB", text));
  if (bytes >= 0x1p63) refuse_overflow(text);
  return static_cast<std::int64_t>(bytes);
}

std::vector<int> parse_axes(std::string_view text) {
  constexpr std::array<std::string_view, 3> numbers{"0", "1", "2"};
  const std::vector<std::size_t> chosen = parse_choices(text, numbers);
  return {chosen.begin(), chosen.end()};
}

std::optional<int> parse_device(std::string_view text) {
  const std::string device = only(split_list(text));
  if (device == "cpu") return std::nullopt;
  if (device.size() > 9 || device.find_first_not_of("0123456789") != std::string::npos) {
    throw UsageError(fmt::format("'{}' is not a device; give a CUDA ordinal such as 0, or cpu", text));
  }
  return std::stoi(device);
}

std::string format_bytes(std::size_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 1024; ++unit) amount /= 1024;
  return fmt::format("{:.4g} {}", amount, units.at(unit));
}

std::vector<std::size_t> parse_choices(std::string_view text, std::span<const std::string_view> choices) {
  std::vector<std::size_t> positions;
  for (const auto& item : split_list(text)) {
    const auto choice = std::ranges::find(choices, item, lower_case);
    if (choice == choices.end()) {
      throw UsageError(fmt::format("'{}' is unknown; choose from {}", item, fmt::join(choices, ", ")));
    }
    const auto position = static_cast<std::size_t>(choice - choices.begin());
    if (std::ranges::find(positions, position) == positions.end()) positions.push_back(position);
  }
  return positions;
}

}  // namespace cufft_bench
