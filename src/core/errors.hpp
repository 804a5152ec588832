// The failures that callers tell apart. Anything else is a plain std::exception.
#pragma once

#include <stdexcept>

namespace cufft_bench {

// The call itself is bad: a flag, a path, or a device that is not there.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A back end does not offer this problem.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The problem does not fit the device.
struct OutOfMemory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace cufft_bench
