// Expressions with no transform. Every axis is a batch axis, so each element is a signal. The expression `before`, if
// there is one, is summed over every so many of them, and `after` starts from that sum.
#pragma once

#include "onetrip/kernels/evaluate.hpp"

namespace onetrip {

inline constexpr int pointwise_threads = 256;

struct PointwiseArguments {
  std::uint64_t results;
  std::uint64_t signals;  // result r sums the signals r, r + results, and so on
  int terms;
  ExpressionArguments expressions;
};

// What a kernel that is built ahead takes.
struct TabledArguments : PointwiseArguments {
  ExpressionTable table;
};

// One that reads its table at run time keeps every value on the stack, and the driver has reserved only 1 KiB of that.
HOST_DEVICE constexpr int results_of_thread(int point_bytes, bool built_ahead) { return (built_ahead ? 16 : 32) / point_bytes; }

// A thread has `Count` results, a block's width apart.
template <int Count, class Real, class Integer, class Signal>
HOST_DEVICE void run_pointwise(const ExpressionTable& table, const PointwiseArguments& arguments, int terms,
                               unsigned block, unsigned thread) {
  const Scope scope{table, arguments.expressions};
  const auto results = static_cast<Signal>(arguments.results);
  const auto signals = static_cast<Signal>(arguments.signals);
  const Signal first = Signal{block} * (Count * pointwise_threads) + thread;
  Point<Integer, Signal> points[Count];
  const auto move_to = [&](Signal earlier) {
    UNROLL
    for (int i = 0; i < Count; ++i) {
      const Signal result = first + i * pointwise_threads;
      const bool exists = result < results && earlier + result < signals;
      points[i] = {{}, {}, Terms<Signal>::at(scope.arguments, exists ? earlier + result : 0, terms), exists, true};
    }
  };
  Complex<Real> sums[Count]{};
  if constexpr (most_values<part::before> > 0) {
    for (Signal earlier = 0; table.count[part::before] > 0 && earlier < signals; earlier += results) {
      Complex<Real> values[Count]{};
      move_to(earlier);
      evaluate<part::before>(scope, false, points, values);
      UNROLL
      for (int i = 0; i < Count; ++i) sums[i] = points[i].exists ? sums[i] + values[i] : sums[i];
    }
  }
  move_to(0);
  evaluate<part::after>(scope, false, points, sums);
}

}  // namespace onetrip
