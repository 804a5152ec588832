#include "core/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/errors.hpp"
#include "core/parse.hpp"

namespace cufft_bench {
namespace {

constexpr std::array<std::string_view, 3> named_forms{"contiguous", "interleaved", "pitched"};
// What cudaMallocPitch gives on current cards.
constexpr std::int64_t pitch_alignment = 512;

}  // namespace

Array Layout::arrange(Array array) const {
  const std::int64_t unit = form == Form::pitched ? pitch_alignment / array.element_bytes() : 1;
  array.pitch = (array.width + unit - 1) / unit * unit;
  array.stride = form == Form::interleaved ? array.batch : form == Form::strided ? stride : 1;
  array.distance = array.rows * array.pitch * array.stride;
  if (array.batch > 1 && form == Form::interleaved) array.distance = 1;
  if (array.batch > 1 && form == Form::strided) array.distance = distance;
  return array;
}

std::string to_string(const Layout& layout) {
  if (layout.form == Layout::Form::strided) return fmt::format("stride{}_dist{}", layout.stride, layout.distance);
  return std::string(named_forms.at(static_cast<std::size_t>(layout.form)));
}

Layout parse_layout(const std::string& item) {
  if (const auto* named = std::ranges::find(named_forms, item); named != named_forms.end()) {
    return {static_cast<Layout::Form>(named - named_forms.begin())};
  }
  constexpr std::string_view first = "stride";
  constexpr std::string_view second = "_dist";
  const auto second_at = item.find(second);
  if (!item.starts_with(first) || second_at == std::string::npos) {
    throw UsageError(fmt::format(
        "'{}' is unknown; choose from contiguous, interleaved, pitched, or one written like stride4_dist8192", item));
  }
  return {Layout::Form::strided, parse_count(item.substr(first.size(), second_at - first.size())),
          parse_count(item.substr(second_at + second.size()))};
}

bool signals_overlap(const Array& array) {
  // The nearest that two signals meet is stride / common signals and distance / common elements apart.
  const std::int64_t common = std::gcd(array.stride, array.distance);
  return array.stride / common < array.batch && array.distance / common < array.rows * array.pitch;
}

}  // namespace cufft_bench
