// fftlab speaks to its modules through variables. scripts/fftlab/interpose/launch.py sets them.
#pragma once

#include <cstdlib>
#include <string>

namespace cufft_bench::interpose {

// Empty where it is not set.
inline std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace cufft_bench::interpose
