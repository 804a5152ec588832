// Turns Programs into machine code with NVRTC, which is loaded when it is first needed.
#pragma once

#include <functional>
#include <string>

#include "onetrip/kernels/program.hpp"

namespace onetrip {

// From the cache if it is there. `architecture` is 90 for sm_90.
std::string machine_code(const Program& program, Word architecture);

// Calls `job` with each index, on all cores. It rethrows the first exception once all have ended.
void on_all_cores(std::size_t count, const std::function<void(std::size_t)>& job);

}  // namespace onetrip
