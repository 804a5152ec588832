// What a case costs a process that has run no transform before.
#pragma once

#include "timing/device.hpp"

namespace cufft_bench {

// It must be the first thing that this process does with the back end.
FirstUse time_first_use(Device& device, const Backend& backend, const Problem& problem);

}  // namespace cufft_bench
