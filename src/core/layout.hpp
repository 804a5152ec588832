// A user's choice of how signals are arranged.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/array.hpp"

namespace cufft_bench {

struct Layout {
  enum class Form : std::uint8_t { contiguous, interleaved, pitched, strided };

  Form form = Form::contiguous;
  // Of the strided form.
  std::int64_t stride = 0;
  std::int64_t distance = 0;

  bool operator==(const Layout&) const = default;

  // Sets the pitch, stride and distance of `array`.
  [[nodiscard]] Array arrange(Array array) const;
};

// "pitched" or "stride4_dist8192".
std::string to_string(const Layout& layout);

// Of an item in lower case. Throws UsageError.
Layout parse_layout(const std::string& item);

// Whether two signals share an element.
bool signals_overlap(const Array& array);

}  // namespace cufft_bench
