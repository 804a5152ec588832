// What a case is given, and what it must give.
#pragma once

#include <optional>

#include "core/backend.hpp"
#include "verify/reference.hpp"

namespace cufft_bench {

// Where a case's buffers are, and the stream whose work a step follows.
struct Queue {
  DeviceKind device = DeviceKind::cpu;
  StreamHandle stream = nullptr;
};

// The largest relative L2 error that rounding gives a transform of that length and precision.
double error_tolerance(const Problem& problem);

struct Truth {
  // Only enqueues.
  void (*fill_input)(const Problem&, void* input, Queue);
  Reference (*reference)(const Problem&);
  // The first signal of the batch that fails its check. It waits for the stream.
  std::optional<std::int64_t> (*find_bad_signal)(const Problem&, const void* output, double tolerance, Queue);
  double (*tolerance)(const Problem&) = error_tolerance;
};

// These two serve a Truth on both devices. every_signal.cuh defines them, and a .cu file instantiates them.

// A Source has fill(data, number) for each of its elements(), as Input does.
template <class Source>
void fill_with(const Problem& problem, void* input, Queue queue);

// A Check is a Checksum or a DirectCheck.
template <class Check>
std::optional<std::int64_t> find_bad_signal_with(const Problem& problem, const void* output, double tolerance,
                                                 Queue queue);

// Of C2C, R2C and C2R.
Truth transform_truth();
// Of the cosine and sine transforms.
Truth wall_truth();

}  // namespace cufft_bench
