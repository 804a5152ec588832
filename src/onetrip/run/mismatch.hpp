// What to tell someone whose driver or card does not suit this build.
#pragma once

#include <cuda_runtime_api.h>

#include <string>

namespace onetrip {

// For a driver that is absent or too old: which of those, and what to install.
std::string fault_of_driver();

// CUDA's own words for the error, unless installing something would cure it.
std::string cause_of(cudaError_t status);

}  // namespace onetrip
