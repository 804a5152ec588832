#include "onetrip/jit/compiling.hpp"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <condition_variable>
#include <cstdlib>
#include <mutex>

#include "onetrip/failure.hpp"

namespace onetrip {
namespace {

// The wheels run on a glibc that has no gettid.
pid_t thread_id() { return static_cast<pid_t>(syscall(SYS_gettid)); }

struct Compilations {
  std::mutex mutex;
  std::condition_variable changed;
  int running = 0;
  int forks = 0;  // that are waiting or under way
  int ended = 0;
  pid_t exiting_thread = 0;
};

// Never destroyed, and made anew in a child.
Compilations* all = new Compilations;  // NOLINT(bugprone-throwing-static-initialization)

void wait_before_exit() {
  std::unique_lock lock(all->mutex);
  all->exiting_thread = thread_id();
  all->changed.wait(lock, [] { return all->running == 0; });
}

void wait_before_fork() {
  std::unique_lock lock(all->mutex);
  ++all->forks;
  all->changed.wait(lock, [] { return all->running == 0; });
}

void resume_after_fork() {
  const std::scoped_lock lock(all->mutex);
  --all->forks;
  all->changed.notify_all();
}

// NVRTC registers destructors as it runs, and exit calls the latest first. Before any of those it destroys its own
// thread's variables, and those of the main thread end at no other time.
void watch_for_exit() {
  struct Watcher {
    ~Watcher() { wait_before_exit(); }
  };
  if (thread_id() == getpid()) thread_local const Watcher watcher;
}

const bool watches = [] {  // NOLINT(bugprone-throwing-static-initialization)
  watch_for_exit();
  return pthread_atfork(wait_before_fork, resume_after_fork, [] { new (all) Compilations; }) == 0;
}();

}  // namespace

Compiling::Compiling() {
  std::unique_lock lock(all->mutex);
  all->changed.wait(lock, [] { return all->forks == 0; });
  if (all->exiting_thread != 0 && all->exiting_thread != thread_id())
    throw Failure(ONETRIP_UNSUPPORTED, "the process is exiting");
  if (all->exiting_thread == 0) watch_for_exit();
  // For an exit from another thread. After a few compilations, NVRTC has registered all that it will.
  if (all->ended < 16) std::atexit(wait_before_exit);
  ++all->running;
}

Compiling::~Compiling() {
  const std::scoped_lock lock(all->mutex);
  if (all->ended++ < 16) std::atexit(wait_before_exit);
  --all->running;
  all->changed.notify_all();
}

}  // namespace onetrip
