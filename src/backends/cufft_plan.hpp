// cuFFT's plans, for the back ends that give them other options.
#pragma once

#include <cufft.h>

#include "core/backend.hpp"

namespace cufft_bench {

// Runs on a new handle, before its plan is made.
using CufftOptions = std::function<cufftResult(cufftHandle)>;

std::unique_ptr<Plan> plan_cufft(const Problem& problem, const CufftOptions& options = {});

}  // namespace cufft_bench
