// Expressions with no transform. A signal is one row of points, and every other axis is a batch axis. The expression
// `before`, if there is one, is summed over every so many signals, and `after` starts from that sum.
#pragma once

#include "onetrip/kernels/evaluate.hpp"

namespace onetrip {

inline constexpr int pointwise_threads = 256;

struct PointwiseArguments {
  Word length;   // of a signal
  Word threads;  // that share one
  Word results;
  Word signals;  // result r sums the signals r, r + results, and so on
  int terms;
  ExpressionArguments expressions;
};

// What a kernel that is built ahead takes.
struct TabledArguments : PointwiseArguments {
  ExpressionTable table;
};

// One that reads its table at run time keeps every value on the stack, and the driver has reserved only 1 KiB of that.
HOST_DEVICE constexpr int points_of_thread(int point_bytes, bool built_ahead) {
  return (built_ahead ? 16 : 64) / point_bytes;
}

template <int Count, class Real, class Integer, class Signal>
HOST_DEVICE void run_pointwise(const ExpressionTable& table, const PointwiseArguments& arguments, int terms,
                               unsigned block, unsigned thread) {
  const Scope scope{table, arguments.expressions};
  const Signal number = Signal{block} * pointwise_threads + thread;
  const Signal result = number / static_cast<Signal>(arguments.threads);
  if (result >= static_cast<Signal>(arguments.results)) return;
  const auto apart = static_cast<Integer>(arguments.threads);
  const auto first = static_cast<Integer>(number - result * apart);
  Point<Integer, Signal> points[Count];
  const auto move_to = [&](Signal signal) {
    const auto own = Terms<Signal>::at(scope.arguments, signal, terms);
    UNROLL
    for (int i = 0; i < Count; ++i)
      points[i] = {
          {0, 0, first + i * apart}, {}, own, first + i * apart < static_cast<Integer>(arguments.length), true};
  };
  Complex<Real> sums[Count]{};
  if constexpr (most_values<part::before> > 0) {
    for (Signal signal = result; table.count[part::before] > 0 && signal < static_cast<Signal>(arguments.signals);
         signal += static_cast<Signal>(arguments.results)) {
      Complex<Real> values[Count]{};
      move_to(signal);
      evaluate<part::before>(scope, false, points, values);
      UNROLL
      for (int i = 0; i < Count; ++i) sums[i] = sums[i] + values[i];
    }
  }
  move_to(result);
  evaluate<part::after>(scope, false, points, sums);
}

}  // namespace onetrip
