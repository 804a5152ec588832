#include "formats/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <regex>

#include "core/errors.hpp"

namespace cufft_bench {
namespace {

static_assert(std::endian::native == std::endian::little);

template <class Stored>
Stored load(const char* bytes, bool is_big_endian) {
  std::array<char, sizeof(Stored)> copy{};
  std::copy_n(bytes, copy.size(), copy.begin());
  if (is_big_endian) std::ranges::reverse(copy);
  return std::bit_cast<Stored>(copy);
}

template <class Stored>
double widen(const char* bytes, bool is_big_endian) {
  return static_cast<double>(load<Stored>(bytes, is_big_endian));
}

double widen_half(const char* bytes, bool is_big_endian) {
  const int bits = load<std::uint16_t>(bytes, is_big_endian);
  const int exponent = bits >> 10 & 31;
  const double size =
      exponent == 31 ? NAN : std::ldexp((bits & 1023) + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  return bits >> 15 != 0 ? -size : size;
}

}  // namespace

Numbers parse_npy(std::string_view bytes, std::string_view file) {
  static const std::map<std::string, double (*)(const char*, bool)> readers{
      {"b1", widen<std::uint8_t>},  {"u1", widen<std::uint8_t>},  {"u2", widen<std::uint16_t>},
      {"u4", widen<std::uint32_t>}, {"u8", widen<std::uint64_t>}, {"i1", widen<std::int8_t>},
      {"i2", widen<std::int16_t>},  {"i4", widen<std::int32_t>},  {"i8", widen<std::int64_t>},
      {"f2", widen_half},           {"f4", widen<float>},         {"f8", widen<double>},
      {"c8", widen<float>},         {"c16", widen<double>}};
  const auto require = [&](bool holds, std::string_view cause) {
    if (!holds) throw UsageError(fmt::format("{}: {}", file, cause));
  };
  require(bytes.size() >= 12 && bytes[6] >= 1 && bytes[6] <= 3,
          "it is truncated, or not a .npy file of version 1 to 3");
  const std::size_t start = bytes[6] == 1 ? 10 : 12;
  const std::size_t length =
      start == 10 ? load<std::uint16_t>(&bytes[8], false) : load<std::uint32_t>(&bytes[8], false);
  require(start + length <= bytes.size(), "it is truncated within its header");
  // The matcher recurses for each letter.
  std::string header(bytes.substr(start, std::min<std::size_t>(length, 1000)));
  std::erase(header, ' ');
  std::smatch type;
  std::smatch shape;
  require(
      std::regex_search(header, type, std::regex(R"('descr':'([<>|=])(([a-z])(\d+))')")) && readers.contains(type[2]),
      "it holds no plain numbers of up to 64 bits; save array.astype(float), or one field of it");
  require(std::regex_search(header, shape, std::regex(R"('shape':\((\d{1,18})?(?:,(\d{1,18}))?,?\))")),
          "it has more than two axes; save array.squeeze(), or a slice of it");

  Numbers numbers{.rows = shape[1].matched ? std::stoll(shape[1]) : 1,
                  .columns = shape[2].matched ? std::stoll(shape[2]) : 1,
                  .is_complex = type[3] == "c"};
  require(numbers.rows > 0 && numbers.columns > 0, "it holds no numbers");
  require(numbers.rows <= max_values / numbers.columns, fmt::format("more than the limit of {} values", max_values));
  const std::int64_t parts = numbers.is_complex ? 2 : 1;
  const std::int64_t size = std::stoi(type[4]);
  const std::string_view data = bytes.substr(start + length);
  require(std::ssize(data) >= numbers.rows * numbers.columns * size, "it is truncated");
  require(std::ssize(data) == numbers.rows * numbers.columns * size,
          "more follows its array; give one array to a file");

  const bool by_columns = header.find("'fortran_order':True") != std::string::npos;
  const bool is_big_endian = type[1] == ">";
  const auto reader = readers.at(type[2]);
  numbers.values.reserve(numbers.rows * numbers.columns * parts);
  for (std::int64_t index = 0; index < numbers.rows * numbers.columns; ++index) {
    const std::int64_t stored = by_columns ? index % numbers.columns * numbers.rows + index / numbers.columns : index;
    for (std::int64_t part = 0; part < parts; ++part)
      numbers.values.push_back(reader(&data[stored * size + part * size / 2], is_big_endian));
  }
  return numbers;
}

std::string format_npy(const Numbers& numbers, bool as_double) {
  std::string header = fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({},{}), }}",
                                   numbers.is_complex ? 'c' : 'f', (as_double ? 8 : 4) * (numbers.is_complex ? 2 : 1),
                                   numbers.rows, numbers.columns == 1 ? "" : fmt::format(" {}", numbers.columns));
  // With the ten bytes before it, the header has 128: the values are aligned.
  constexpr char length = 118;
  std::string bytes = fmt::format("{}\1{}{}{}{:{}}\n", npy_magic, '\0', length, '\0', header, length - 1);
  const auto append = [&](auto value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof value); };
  for (const double value : numbers.values) as_double ? append(value) : append(static_cast<float>(value));
  return bytes;
}

}  // namespace cufft_bench
