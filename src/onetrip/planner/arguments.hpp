// What a route's kernels are given when they run: tables, and arguments.
#pragma once

#include <span>

#include "onetrip/kernels/tables.hpp"
#include "onetrip/planner/route.hpp"

namespace onetrip {

using Taps = std::span<const Complex<double>>;

struct WindowTables {
  const void* chirp_in = nullptr;
  const void* chirp_out = nullptr;
  const void* filter = nullptr;
  const std::uint16_t* slots = nullptr;
};

inline Response response_of(const Window& window, Taps taps) {
  if (window.is_raders())
    return {window.length, window.length, window.length, window.length, taps.data(), window.length};
  return {window.length, window.signal, window.inputs, window.outputs, taps.data(), std::ssize(taps)};
}

inline Chirp entering_chirp(const Window& window) { return {window.signal, window.inputs < window.signal}; }

template <class Real>
Reordered<Real> table_order(const Window& window, const Complex<Real>* spectrum) {
  Reordered<Real> order{spectrum, window.length};
  for (std::size_t digit = window.table_digits.size(); digit-- > 0; ++order.digits) {
    order.sizes[order.digits] = window.table_digits[digit].first;
    order.weights[order.digits] = window.table_digits[digit].second;
  }
  return order;
}

// L2 holds the end of what the last kernel wrote, so a launch starts there. `ascended` says whether that kernel ran up
// through memory, as nearly all do, and then whether this one does.
void set_arguments(FusedArguments& arguments, const Route& route, const Launch& launch, const Execution& execution,
                   std::span<const WindowTables> tables, bool& ascended);

}  // namespace onetrip
