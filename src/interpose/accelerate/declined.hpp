// How a call gets back to cuFFT.
#pragma once

#include <stdexcept>

namespace cufft_bench::interpose {

// Its text is the reason in the summary.
struct Declined : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The reason may pass, so a later call tries again.
struct Postponed : Declined {
  using Declined::Declined;
};

inline void require(bool condition, const char* otherwise) {
  if (!condition) throw Declined(otherwise);
}

inline void postpone_unless(bool condition, const char* otherwise) {
  if (!condition) throw Postponed(otherwise);
}

}  // namespace cufft_bench::interpose
