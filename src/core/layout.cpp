#include "core/layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/errors.hpp"
#include "core/parse.hpp"

namespace cufft_bench {
namespace {

constexpr std::array<std::string_view, 3> named_forms{"contiguous", "interleaved", "pitched"};
constexpr std::array<std::pair<std::string_view, std::int64_t SideLayout::*>, 4> strided_parts{
    {{"stride", &SideLayout::stride},
     {"dist", &SideLayout::distance},
     {"pitch", &SideLayout::pitch},
     {"height", &SideLayout::height}}};
constexpr std::string_view between_sides = "_to_";
// What cudaMallocPitch gives on current cards.
constexpr std::int64_t pitch_alignment = 512;

std::string side_text(const SideLayout& side) {
  if (side.form != SideLayout::Form::strided) return std::string(named_forms.at(static_cast<std::size_t>(side.form)));
  std::vector<std::string> parts;
  for (const auto& [label, field] : strided_parts) {
    if (side.*field != 0) parts.push_back(fmt::format("{}{}", label, side.*field));
  }
  return fmt::format("{}", fmt::join(parts, "_"));
}

SideLayout parse_side(std::string_view text) {
  if (const auto* named = std::ranges::find(named_forms, text); named != named_forms.end()) {
    return {static_cast<SideLayout::Form>(named - named_forms.begin())};
  }
  SideLayout side{SideLayout::Form::strided};
  const std::vector<std::string_view> parts = split(text, '_');
  auto part = parts.begin();
  for (const auto& [label, field] : strided_parts) {
    if (part == parts.end() || !part->starts_with(label) || *part == "pitched") continue;
    side.*field = parse_count(part++->substr(label.size()));
  }
  if (part != parts.end() || (side.stride == 0) != (side.distance == 0)) {
    throw UsageError(
        fmt::format("'{}' is unknown; choose from contiguous, interleaved, pitched, or one written like "
                    "stride4_dist8192, pitch1100 or interleaved_to_contiguous",
                    text));
  }
  return side;
}

// Whether two elements of one signal lie that many strides apart.
bool separates_two_elements(const Array& array, std::int64_t strides) {
  const std::int64_t plane = (array.height + array.plane_gap) * array.pitch;
  // Along each axis, what the later axes add is less than one step either way.
  for (const std::int64_t planes : {strides / plane, strides / plane + 1}) {
    const std::int64_t rest = std::abs(strides - planes * plane);
    for (const std::int64_t rows : {rest / array.pitch, rest / array.pitch + 1}) {
      if (planes * array.height < array.rows && rows < array.height &&
          std::abs(rest - rows * array.pitch) < array.width)
        return true;
    }
  }
  return false;
}

}  // namespace

Array SideLayout::arrange(Array array) const {
  const std::int64_t unit = form == Form::pitched ? pitch_alignment / array.element_bytes() : 1;
  array.pitch = pitch != 0 ? pitch : (array.width + unit - 1) / unit * unit;
  array.plane_gap = height != 0 ? height - array.height : 0;
  array.stride = form == Form::interleaved ? array.batch : std::max<std::int64_t>(stride, 1);
  array.distance = array.offset(0, array.rows, 0);
  if (array.batch > 1 && form == Form::interleaved) array.distance = 1;
  if (array.batch > 1 && distance != 0) array.distance = distance;
  return array;
}

std::string to_string(const Layout& layout) {
  if (!layout.output) return side_text(layout);
  return fmt::format("{}{}{}", side_text(layout), between_sides, side_text(*layout.output));
}

Layout parse_layout(const std::string& item) {
  const auto joint = item.find(between_sides);
  Layout layout{parse_side(item.substr(0, joint))};
  if (joint != std::string::npos) layout.output = parse_side(item.substr(joint + between_sides.size()));
  return layout;
}

bool signals_overlap(const Array& array) {
  // A layout that takes longer to clear is past any real use, and counts as overlapping.
  constexpr std::int64_t max_meetings = 1 << 24;
  // Signals can meet only at multiples of stride / common signals, and of distance / common strides.
  const std::int64_t common = std::gcd(array.stride, array.distance);
  const std::int64_t extent = array.offset(0, array.rows - 1, array.width - 1) / array.stride;
  const std::int64_t meetings =
      std::min((array.batch - 1) / (array.stride / common), extent / (array.distance / common));
  for (std::int64_t meeting = 1; meeting <= meetings; ++meeting) {
    if (meeting > max_meetings || separates_two_elements(array, meeting * (array.distance / common))) return true;
  }
  return false;
}

}  // namespace cufft_bench
