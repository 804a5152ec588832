// A plan of onetrip, in the place of one of cuFFT.
#pragma once

#include <memory>

#include "interpose/accelerate/side.hpp"
#include "interpose/decode.hpp"

namespace cufft_bench::interpose {

// What a program has given cuFFT.
struct WorkArea {
  void* address = nullptr;
  std::size_t bytes = 0;
};

// Whatever fails in onetrip is thrown as Declined, with onetrip's own words.
class Substitute {
 public:
  // Plans in the current context.
  Substitute(const Decoded& decoded, unsigned flags);

  // Whether it has the fastest kernels. The general one is no faster than cuFFT.
  [[nodiscard]] bool is_final() const { return onetrip_is_final(plan_.get()) != 0; }
  // Takes them if this process has compiled them, and otherwise sees that it does.
  void promote();

  [[nodiscard]] const onetrip_transform& transform() const { return transform_; }
  [[nodiscard]] bool in_place() const { return (transform_.flags & ONETRIP_IN_PLACE) != 0; }
  [[nodiscard]] Side input() const { return Side::input_of(transform_); }
  [[nodiscard]] Side output() const { return Side::output_of(transform_); }
  // Of a buffer that can hold either side.
  [[nodiscard]] std::size_t buffer_bytes() const { return std::max(input().bytes(), output().bytes()); }
  [[nodiscard]] std::size_t table_bytes() const { return onetrip_table_bytes(plan_.get()); }
  // Of the workspace that it needs in the place of `area`: 0 where that will do.
  [[nodiscard]] std::size_t bytes_beside(WorkArea area) const;

  // Its workspace is `area` if it fits, and otherwise comes from `pool`. With `mixes_edges`, the input is changed
  // first. After a failure the input is as it was, to rounding.
  void enqueue(void* source, void* target, bool mixes_edges, WorkArea area, const Pool& pool, CUstream stream) const;

 private:
  onetrip_transform transform_;
  onetrip_direction direction_;
  std::unique_ptr<onetrip_plan, void (*)(onetrip_plan*)> plan_{nullptr, onetrip_destroy};
};

}  // namespace cufft_bench::interpose
