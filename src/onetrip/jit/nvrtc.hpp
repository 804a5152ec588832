// NVRTC, which is loaded when it is first needed.
#pragma once

#include <string>
#include <vector>

namespace onetrip {

// The library that is asked for, which tells entries of the cache apart. It loads nothing.
std::string nvrtc_name();

// Compiles kernels/main.cuh for sm_`architecture`. If NVRTC is older than that, the result is PTX for the driver.
std::string compile_kernel(int architecture, std::vector<std::string> options);

}  // namespace onetrip
