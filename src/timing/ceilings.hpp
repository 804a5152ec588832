// The limits of a device, measured in the run whose cases are held against them.
#pragma once

#include "timing/device.hpp"

namespace cufft_bench {

// A copy through memory; and on a card an empty launch timed by `timing`, a copy within L2, and arithmetic.
Facts measure_ceilings(Device& device, Timing timing);

}  // namespace cufft_bench
