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
};

struct Execution {
  const void* input = nullptr;
  void* output = nullptr;
  void* workspace = nullptr;
  double sign = 1;  // -1 for the inverse
  double scale = 1;
  const void* spectra = nullptr;
};

Response response_of(const Window& window, Kind kind, Taps taps);

inline Chirp entering_chirp(const Window& window, Kind kind) {
  return {window.signal, kind == Kind::c2r && window.outputs < window.signal};
}

template <class Real>
Reordered<Real> table_order(const Window& window, const Complex<Real>* spectrum) {
  Reordered<Real> order{spectrum};
  for (std::size_t digit = window.table_digits.size(); digit-- > 0; ++order.digits) {
    order.sizes[order.digits] = window.table_digits[digit].first;
    order.weights[order.digits] = window.table_digits[digit].second;
  }
  return order;
}

// On the host.
std::vector<Complex<double>> spectrum_of(const Response& response);

Arguments arguments_of(const Launch& launch, const Execution& execution, std::span<const WindowTables> tables);

// Calls `visit(launch, number, execution)` for each launch in order. `number` counts the launches of all shares.
template <class Visit>
void for_each_launch(const Route& route, Execution execution, const Visit& visit) {
  std::size_t first = 0;
  for (const Share& share : route.shares) {
    for (Word repeat = 0; repeat < share.repeats; ++repeat) {
      for (std::size_t i = 0; i < share.launches.size(); ++i) visit(share.launches[i], first + i, execution);
      execution.input = static_cast<const char*>(execution.input) + share.input_step;
      execution.output = static_cast<char*>(execution.output) + share.output_step;
      execution.spectra = static_cast<const char*>(execution.spectra) + share.spectra_step;
    }
    first += share.launches.size();
  }
}

}  // namespace onetrip
