// The module of `fftlab record`: cuFFT runs every call, and events time some of them.
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <optional>
#include <thread>
#include <vector>

#include "interpose/gate.hpp"
#include "interpose/tracker.hpp"

namespace cufft_bench::interpose {
namespace {

using Clock = std::chrono::steady_clock;

// Two events cost as much as a small transform, so past a case's first calls only one in this many is timed.
// It is prime, so as not to fall in step with a program's loops.
constexpr std::int64_t sampling_period = 17;
constexpr std::size_t max_timers = 1024;
constexpr auto between_collections = std::chrono::milliseconds(1);
constexpr auto wait_at_exit = std::chrono::seconds(1);

struct Timer {
  CUevent start = nullptr;
  CUevent stop = nullptr;
  LedgerEntry* entry = nullptr;
};

// The timers of one context. They may be touched only while that context is known to live.
struct Timers {
  CUdevice device = 0;
  std::size_t count = 0;
  ClosedGate::Counts* gates = nullptr;
  std::vector<Timer> idle;
  std::vector<Timer> running;

  std::optional<Timer> take() {
    if (idle.empty()) {
      Timer timer;
      if (count == max_timers || driver().get_device(&device) != CUDA_SUCCESS ||
          driver().create_event(&timer.start, CU_EVENT_DEFAULT) != CUDA_SUCCESS ||
          driver().create_event(&timer.stop, CU_EVENT_DEFAULT) != CUDA_SUCCESS) {
        return std::nullopt;
      }
      // So that handing a timer back cannot throw.
      idle.reserve(max_timers);
      running.reserve(max_timers);
      ++count;
      return timer;
    }
    const Timer timer = idle.back();
    idle.pop_back();
    return timer;
  }

  // It stops at the first that is not done, so a deep queue costs one query.
  void collect() {
    if (running.empty()) return;
    const RelaxedCapture relaxed;
    auto timer = running.begin();
    for (; timer != running.end() && driver().query_event(timer->stop) != CUDA_ERROR_NOT_READY; ++timer) {
      if (float milliseconds = 0; driver().get_elapsed_time(&milliseconds, timer->start, timer->stop) == CUDA_SUCCESS) {
        auto& samples = timer->entry->milliseconds;
        samples[timer->entry->timed_calls++ % samples.size()] = milliseconds;
      }
      idle.push_back(*timer);
    }
    running.erase(running.begin(), timer);
  }
};

class Recorder final : public Tracker {
 public:
  // NOLINTNEXTLINE(bugprone-exception-escape): with any timer, the driver has been found.
  void catch_up() noexcept override {
    if (getpid() != process_) return;
    const std::scoped_lock lock(mutex_);
    if (timers_.empty()) return;
    const CallContext context(0);
    if (const auto own = timers_.find(context.id()); own != timers_.end()) own->second.collect();
  }

 private:
  int run(const Execution& execution) override {
    const std::optional<Timer> timer = timer_for(execution);
    if (!timer) return execution.call.on_cufft();
    const CUstream stream = execution.plan.stream;
    std::optional<ClosedGate> gate;
    if (ClosedGate::Counts* counts = gates_for(execution)) gate.emplace(*counts, stream);
    const bool started = driver().record_event(timer->start, stream) == CUDA_SUCCESS;
    const int status = execution.call.on_cufft();
    const bool timed = started && status == 0 && driver().record_event(timer->stop, stream) == CUDA_SUCCESS;
    gate.reset();
    const std::scoped_lock lock(mutex_);
    Timers& timers = timers_[execution.context];
    (timed ? timers.running : timers.idle).push_back(*timer);
    return status;
  }

  static std::int64_t earlier_calls(const Execution& execution) {
    return execution.what->entry->calls - execution.what->entry->captured_calls;
  }

  // A first call is slow on the host, and may be the only one. Later ones are not worth a gate's cost.
  ClosedGate::Counts* gates_for(const Execution& execution) {
    if (earlier_calls(execution) > 0) return nullptr;
    const std::scoped_lock lock(mutex_);
    ClosedGate::Counts*& counts = timers_[execution.context].gates;
    if (counts == nullptr) counts = ClosedGate::allocate_counts();
    return counts;
  }

  std::optional<Timer> timer_for(const Execution& execution) {
    if (execution.captured || execution.call.type == descriptors) return std::nullopt;
    const std::int64_t earlier = earlier_calls(execution);
    const bool wanted = earlier < sampling_period || earlier % sampling_period == 0;
    const Clock::time_point now = Clock::now();
    if (!wanted && now < next_collection_.load()) return std::nullopt;
    if (execution.context == 0 || getpid() != process_) return std::nullopt;

    const std::scoped_lock lock(mutex_);
    if (timers_.empty()) finish_at_exit();
    Timers& timers = timers_[execution.context];
    timers.collect();
    next_collection_ = now + between_collections;
    std::optional<Timer> timer = wanted ? timers.take() : std::nullopt;
    if (timer) timer->entry = execution.what->entry;
    return timer;
  }

  // Registered after CUDA has started, it runs before CUDA ends.
  void finish_at_exit() {
    static Recorder* self = this;
    std::atexit([] { self->finish(); });
  }

  void finish() {
    if (getpid() != process_) return;
    const std::scoped_lock lock(mutex_);
    const Clock::time_point deadline = Clock::now() + wait_at_exit;
    for (auto& [context, timers] : timers_) {
      if (context != driver().current_context_id() &&
          context != driver().id_of(driver().primary_context(timers.device)))
        continue;
      for (timers.collect(); !timers.running.empty() && Clock::now() < deadline; timers.collect()) {
        std::this_thread::sleep_for(between_collections);
      }
    }
  }

  const pid_t process_ = getpid();  // a forked child has no use of its parent's events
  std::mutex mutex_;
  std::map<std::uint64_t, Timers> timers_;
  std::atomic<Clock::time_point> next_collection_;
};

}  // namespace
}  // namespace cufft_bench::interpose

cufft_bench::interpose::Listener* fftlab_listener() {
  return cufft_bench::interpose::start_tracker<cufft_bench::interpose::Recorder>();
}
