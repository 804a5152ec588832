// A plug-in runs in our process and can end it, with any status. That must never pass for a finished run.
#pragma once

#include <functional>

namespace cufft_bench {

// From now on, exit(), quick_exit(), _exit() and _Exit() say that the run was cut short, and give status 1.
void guard_against_exits();

// What such an exit does first.
void on_early_exit(std::function<void()> save);

// The run is over. An exit from here on, as in a plug-in's destructor, keeps this status unless it is 0.
int settle_exit_status(int status);

}  // namespace cufft_bench
