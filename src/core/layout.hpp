// A user's choice of how signals are arranged.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/array.hpp"

namespace cufft_bench {

// Of the input or of the output, in that side's elements.
struct SideLayout {
  enum class Form : std::uint8_t { contiguous, interleaved, pitched, strided };

  Form form = Form::contiguous;
  // Of the strided form, as cufftPlanMany takes them. Each is 0 where it leaves no gap.
  std::int64_t stride = 0;
  std::int64_t distance = 0;
  std::int64_t pitch = 0;   // the last axis's embedding
  std::int64_t height = 0;  // that of the axis before it

  bool operator==(const SideLayout&) const = default;

  // Sets the gaps, stride and distance of `array`.
  [[nodiscard]] Array arrange(Array array) const;
};

struct Layout : SideLayout {
  // Where the output's is not the input's.
  std::optional<SideLayout> output{};

  bool operator==(const Layout&) const = default;

  // One named form, or one stride and distance, for both sides.
  [[nodiscard]] bool is_simple() const { return !output && pitch == 0 && height == 0; }
};

// "pitched", "stride4_dist8192", "pitch1100" or "interleaved_to_contiguous".
std::string to_string(const Layout& layout);

// Of an item in lower case. Throws UsageError.
Layout parse_layout(const std::string& item);

// Whether two signals share an element.
bool signals_overlap(const Array& array);

}  // namespace cufft_bench
