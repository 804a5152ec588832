// What accelerate sends to fftlab_compile, as one message on a socket.
#pragma once

#include <array>

#include "onetrip/onetrip.h"

namespace cufft_bench::interpose {

struct Order {
  std::array<char, 33> claim;  // its key in the cache, to be released when the kernels are there
  onetrip_transform transform;
};

}  // namespace cufft_bench::interpose
