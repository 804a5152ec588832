// Finds what a hook stands between: the real cuFFT, and the module.
#pragma once

#include "interpose/calls.hpp"

namespace cufft_bench::interpose {

struct RealFunction {
  void* address = nullptr;
  const void* library = nullptr;
};

// The function that `caller` would have reached without us. `name` must be a literal, since its address is a key.
RealFunction real_function(const char* name, const void* caller);

// Loads the module at the first call. If that fails, it says why once and returns null.
Listener* listener();

}  // namespace cufft_bench::interpose
