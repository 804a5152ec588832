// Lists, counts and byte sizes as people type them. Every function throws UsageError with the cause.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/errors.hpp"

namespace cufft_bench {

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);

// Every piece, trimmed, the empty ones too.
std::vector<std::string_view> split(std::string_view text, char separator);

// The comma-separated items, trimmed and in lower case. There is at least one.
std::vector<std::string> split_list(std::string_view text);

// "2048" or "2^11".
std::int64_t parse_count(std::string_view item);

// "512, 2^20, 256..4096": positive counts in the order given, each once. A range is its powers of two.
std::vector<std::int64_t> parse_counts(std::string_view text);

// "1GiB", "1.5 gib", "500MB", "2^30" or "4096".
std::int64_t parse_bytes(std::string_view text);

// "0,2": axes counted from the left.
std::vector<int> parse_axes(std::string_view text);

// A CUDA ordinal, or nothing for "cpu".
std::optional<int> parse_device(std::string_view text);

// "1.5 GiB", for messages.
std::string format_bytes(std::size_t bytes);

// The positions in `choices` of the listed words, in the order given, each once.
std::vector<std::size_t> parse_choices(std::string_view text, std::span<const std::string_view> choices);

template <class Item>
Item only(const std::vector<Item>& items) {
  if (items.size() > 1) throw UsageError("it takes one value; run once for each");
  return items.front();
}

template <class Enum>
std::vector<Enum> parse_words(std::string_view text) {
  std::vector<Enum> values;
  for (const std::size_t index : parse_choices(text, words_for(Enum{}))) values.push_back(static_cast<Enum>(index));
  return values;
}

}  // namespace cufft_bench
