// The ways to do a problem with the tuned kernels, and which is likely the fastest. No CUDA is called.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "kernels/kernel.hpp"

namespace cufft_bench {

inline constexpr int max_log2_length = 30;  // positions inside a signal are 32-bit

struct CardLimits {
  int sm_count = 0;
  int l2_bytes = 0;
  int shared_bytes_per_block = 0;
  int shared_bytes_per_sm = 0;
  bool has_clusters = false;
};

struct Route {
  std::vector<const Kernel*> kernels;  // a launch each
  // The signals that one run of those launches takes. Fewer than the batch where that bounds the scratch memory.
  std::int64_t signals = 0;
  Schedule schedule;  // of the last kernel, if that is fused
  std::size_t scratch_bytes = 0;
  std::size_t counter_bytes = 0;
  double estimated_microseconds = 0;

  // The second of three passes, or 1. A cluster reads its two as one, in natural order.
  [[nodiscard]] int middle_length() const;
  [[nodiscard]] std::size_t workspace_bytes() const { return scratch_bytes + counter_bytes; }
};

// A real transform is done as a complex one of half its length.
inline std::int64_t complex_length(const Problem& problem) {
  return problem.length() / (problem.half_spectrum() ? 2 : 1);
}

std::string describe(const Route& route);

// Every route that fits the card and needs no more workspace than the data, the likely fastest first.
std::vector<Route> routes_for(const Problem& problem, const CardLimits& card);

}  // namespace cufft_bench
