// Ctrl-C and its kin.
#pragma once

#include <functional>

namespace cufft_bench {

// On SIGINT, SIGTERM or SIGHUP, calls `save` on a thread of its own and ends the process with 128 + the signal.
// That works even while the main thread hangs in a kernel or a planner. Call it before any other thread starts.
void save_and_exit_on_interrupt(std::function<void()> save);

}  // namespace cufft_bench
