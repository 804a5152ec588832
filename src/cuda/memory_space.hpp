// The memory of either device.
#pragma once

#include "core/backend.hpp"
#include "core/memory.hpp"

namespace cufft_bench {

// The host's, or the current card's through the runtime API.
MemorySpace memory_of(DeviceKind device);

// Rounded to f32 or f64.
Memory upload_reals(const std::vector<double>& values, Precision precision, DeviceKind device);

}  // namespace cufft_bench
