// From a plan of cuFFT to onetrip's description of it, and to its name in the benchmark.
#pragma once

#include <string>

#include "interpose/calls.hpp"
#include "onetrip/onetrip.h"

namespace cufft_bench::interpose {

// With an obstacle, which is why the benchmark cannot state the transform, only `name` says anything.
struct Decoded {
  std::string name;
  std::string obstacle;
  onetrip_transform transform{};
  onetrip_direction direction = ONETRIP_FORWARD;
  bool inputs_overlap = false;

  [[nodiscard]] bool in_place() const { return (transform.flags & ONETRIP_IN_PLACE) != 0; }
};

// A plan of cuFFT leaves direction and placement to each execution. A real transform has its own direction.
Decoded decode(const PlanCall& call, bool inverse, bool in_place);

// Whether an execution's type, direction and alignment are those that cuFFT documents for the transform.
bool is_regular(const ExecCall& call, const onetrip_transform& transform);

// Of a real number, or of one part of a complex one.
constexpr std::size_t bytes_per_number(onetrip_precision precision) {
  return precision == ONETRIP_F64 ? 8 : precision == ONETRIP_F32 ? 4 : 2;
}

}  // namespace cufft_bench::interpose
