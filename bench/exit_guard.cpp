#include "bench/exit_guard.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace cufft_bench {
namespace {

constexpr int unsettled = -1;

std::atomic<pid_t> guarded_process = 0;  // a child that a plug-in forks may exit as it likes
std::atomic<int> settled_status = unsettled;
// Never freed, since exit() runs destructors before it comes to us.
std::atomic<std::function<void()>*> save_results = nullptr;

int honest_status(int asked) {
  if (guarded_process != getpid()) return asked;
  int status = unsettled;
  if (!settled_status.compare_exchange_strong(status, 1)) return status != 0 ? status : asked;
  std::fputs("cufft_bench: a plug-in ended the process before the run was over\n", stderr);
  if (const auto* save = save_results.load()) (*save)();
  return 1;
}

[[noreturn]] void end_process(int status) {
  while (true) syscall(SYS_exit_group, status);
}

// A failure ends the process here, since a library's destructor comes later and could call exit(0).
void correct_exit(int asked, void* /*argument*/) {
  if (const int status = honest_status(asked); status != 0) {
    std::fflush(nullptr);
    end_process(status);
  }
}

}  // namespace

void guard_against_exits() {
  guarded_process = getpid();
  on_exit(correct_exit, nullptr);
  std::at_quick_exit([] { correct_exit(0, nullptr); });
}

void on_early_exit(std::function<void()> save) { save_results = new std::function(std::move(save)); }

int settle_exit_status(int status) { return settled_status = status; }

}  // namespace cufft_bench

// These two run no handlers. A program's own definitions come before the C library's, also for what it loads.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" void _exit(int status) { cufft_bench::end_process(cufft_bench::honest_status(status)); }
extern "C" void _Exit(int status) noexcept { _exit(status); }
// NOLINTEND(bugprone-reserved-identifier)
