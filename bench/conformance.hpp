// --conformance. The cases run in a worker, which is this program again, so that a crash or a hang is a finding too.
#pragma once

#include <span>

#include "bench/options.hpp"
#include "timing/device.hpp"

namespace cufft_bench {

// Prints what broke in each back end, and returns the exit status.
int check_conformance(const Options& options, std::span<const Case> cases);

// The worker: tries the cases of one back end, from the case `first` on, until the device is lost.
void try_cases(const Options& options, std::span<const Case> cases, std::size_t first, Device& device);

}  // namespace cufft_bench
