#include "bench/interrupts.hpp"

#include <csignal>
#include <cstdlib>
#include <thread>

#include "bench/exit_guard.hpp"

namespace cufft_bench {

void save_and_exit_on_interrupt(std::function<void()> save) {
  // A closed pipe or a file size limit must be an error from write(), not the end of the run's results.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  sigset_t watched;
  sigemptyset(&watched);
  sigaddset(&watched, SIGINT);
  sigaddset(&watched, SIGTERM);
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaddset(&watched, SIGHUP);  // nohup keeps its meaning
  pthread_sigmask(SIG_BLOCK, &watched, nullptr);

  std::thread([watched, save = std::move(save)] {
    int signal = 0;
    sigwait(&watched, &signal);
    save();
    std::_Exit(settle_exit_status(128 + signal));
  }).detach();
}

}  // namespace cufft_bench
