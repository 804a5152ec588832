// A back end of the C interface as a Backend.
#pragma once

#include <cufft_bench/plugin.h>

#include "core/backend.hpp"

namespace cufft_bench {

// `described` must outlive it. Throws UsageError if that breaks a rule of the interface.
Backend adapt_backend(const cufft_bench_backend& described);

}  // namespace cufft_bench
