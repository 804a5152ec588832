// onetrip in the place of cuFFT, for one case in one context.
#pragma once

#include <atomic>
#include <string>

#include "core/problem.hpp"
#include "interpose/side.hpp"

namespace cufft_bench::interpose {

// What a program has given cuFFT.
struct WorkArea {
  void* address = nullptr;
  std::size_t bytes = 0;
};

// Its plan is never destroyed, since a graph may outlive the plan of cuFFT that it was captured from.
class Substitute {
 public:
  // Plans in the current context. Throws Declined.
  Substitute(const Problem& problem, unsigned flags);

  [[nodiscard]] const onetrip_transform& transform() const { return transform_; }
  [[nodiscard]] bool in_place() const { return (transform_.flags & ONETRIP_IN_PLACE) != 0; }
  [[nodiscard]] Side input() const { return Side::input_of(transform_); }
  [[nodiscard]] Side output() const { return Side::output_of(transform_); }
  // Of a buffer that can hold either side.
  [[nodiscard]] std::size_t buffer_bytes() const { return std::max(input().bytes(), output().bytes()); }

  [[nodiscard]] bool fits(WorkArea area) const;

  // Its workspace is `area` if it fits, and otherwise comes from `pool`. With `mixes_edges`, the input is changed
  // first. Throws Declined, with the input as it was, to rounding.
  void enqueue(void* source, void* target, bool mixes_edges, WorkArea area, const Pool& pool, CUstream stream) const;

 private:
  void explain_failure() const;

  std::string name_;
  onetrip_transform transform_;
  onetrip_direction direction_;
  onetrip_plan* plan_ = nullptr;
  mutable std::atomic_flag has_explained_;
};

}  // namespace cufft_bench::interpose
