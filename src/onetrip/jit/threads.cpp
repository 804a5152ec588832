#include "onetrip/jit/threads.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <future>
#include <list>
#include <set>
#include <tuple>
#include <vector>

namespace onetrip {
namespace {

constexpr std::size_t most_background_threads = 4;

std::size_t core_count() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

// A thread ends when it finds no job, so an idle program has none.
class Background {
 public:
  void add(const std::shared_ptr<BackgroundJob>& job, bool awaited) {
    const std::scoped_lock lock(mutex_);
    waiting_.remove_if([](const auto& other) { return other.expired(); });
    waiting_.push_back(job);
    const std::size_t cores = core_count();
    if (threads_ >= (awaited ? cores : std::clamp<std::size_t>(cores / 2, 1, most_background_threads))) return;
    std::thread([this] { work(); }).detach();
    ++threads_;
  }

 private:
  void work() {
    // Signals are the program's, and Linux has a priority for each thread.
    sigset_t signals;
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    std::ignore = nice(10);
    std::unique_lock lock(mutex_);
    while (const auto job = take()) {
      lock.unlock();
      job->run();
      lock.lock();
      busy_subjects_.erase(job->subject);
    }
    --threads_;
  }

  std::shared_ptr<BackgroundJob> take() {
    for (auto next = waiting_.begin(); next != waiting_.end(); ++next) {
      if (auto job = next->lock(); job && busy_subjects_.insert(job->subject).second) {
        waiting_.erase(next);
        return job;
      }
    }
    return nullptr;
  }

  std::mutex mutex_;
  std::list<std::weak_ptr<BackgroundJob>> waiting_;
  std::set<const void*> busy_subjects_;
  std::size_t threads_ = 0;
};

}  // namespace

void on_all_cores(std::size_t count, const std::function<void(std::size_t)>& job) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    std::exception_ptr first;
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        job(index);
      } catch (...) {
        if (!first) first = std::current_exception();
      }
    }
    if (first) std::rethrow_exception(first);
  };
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min(core_count(), count)) others.push_back(std::async(std::launch::async, work));
  work();
  for (auto& other : others) other.get();
}

void in_background(const std::shared_ptr<BackgroundJob>& job, bool awaited) {
  // Never destroyed, since its threads may outlast the program's variables.
  static auto& background = *new Background;
  background.add(job, awaited);
}

}  // namespace onetrip
