// The checks between a caller and the planner. Each throws a Failure that names the cause.
#pragma once

#include <cstring>
#include <span>

#include "onetrip/failure.hpp"
#include "onetrip/fusion/job.hpp"

namespace onetrip {

inline constexpr Word longest_axis = Word{1} << 36;
// Bluestein's chirp squares a position.
inline constexpr Word largest_prime_part = Word{1} << 31;
inline constexpr Word largest_span_bytes = Word{1} << 48;

template <class... Parts>
void require(bool holds, const Parts&... message) {
  if (!holds) throw Failure(ONETRIP_INVALID_ARGUMENT, message...);
}

// A C caller can store any number in an enumeration, and C++ may not read it as one.
template <class Enumeration>
int number_in(const Enumeration& field) {
  int number = 0;
  std::memcpy(&number, &field, sizeof field);
  return number;
}

// A plain transform, and a convolution with one tap, which has the kernels of any other.
onetrip_description describing(const onetrip_transform& transform);
onetrip_description describing_convolution(const onetrip_transform& transform, Word skipped);

// The simplest equal job.
Job validated(const onetrip_description& description);

void validate(const Job& job, const Call& call, std::size_t workspace_bytes, Word needed_bytes);

}  // namespace onetrip
