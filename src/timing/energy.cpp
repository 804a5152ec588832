#include "timing/energy.hpp"

#include <algorithm>
#include <chrono>
#include <future>
#include <thread>

#include "core/stopwatch.hpp"

namespace cufft_bench {
namespace {

// The counter lags behind the load, and the first steps still hold the idle time before it.
constexpr double settling_seconds = 0.25;
constexpr double window_seconds = 0.5;
constexpr double patience_seconds = 1.5;
// Long enough for the pause between two graphs not to matter.
constexpr double graph_seconds = 0.005;

struct Step {
  double seconds;
  double joules;
};

// Between steps the counter is stale, so a window must start and end on one.
std::optional<Step> first_step_after(double seconds, const EnergyCounter& counter, const Stopwatch& clock) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds - clock.seconds()));
  const std::optional<double> stale = counter();
  while (stale && clock.seconds() < seconds + patience_seconds) {
    std::this_thread::sleep_for(std::chrono::microseconds(500));
    if (const auto joules = counter(); joules > stale) return Step{clock.seconds(), *joules};
  }
  return std::nullopt;
}

std::optional<double> mean_watts(const EnergyCounter& counter, const Stopwatch& clock) {
  const auto first = first_step_after(settling_seconds, counter, clock);
  if (!first) return std::nullopt;
  const auto last = first_step_after(first->seconds + window_seconds, counter, clock);
  if (!last) return std::nullopt;
  return (last->joules - first->joules) / (last->seconds - first->seconds);
}

}  // namespace

std::optional<double> joules_per_call(const EnergyCounter& counter, const std::function<void()>& work) {
  const Stopwatch clock;
  // Reading the counter takes milliseconds, in which the card must stay busy.
  auto watts = std::async(std::launch::async, [&] { return mean_watts(counter, clock); });
  while (clock.seconds() < settling_seconds) work();
  const Stopwatch settled;
  double calls = 0;
  do {
    work();
    ++calls;
  } while (watts.wait_for(std::chrono::seconds(0)) != std::future_status::ready);
  const double seconds_per_call = settled.seconds() / calls;

  const std::optional<double> mean = watts.get();
  if (!mean) return std::nullopt;
  return *mean * seconds_per_call;
}

std::optional<double> joules_per_execution(Device& device, Buffers& buffers, const Operation& operation,
                                           double seconds) {
  if (!device.joules()) return std::nullopt;
  const auto executions = static_cast<double>(buffers.executions());
  const int rounds = static_cast<int>(std::clamp(graph_seconds / seconds, executions, 1000.0) / executions);
  const auto joules_with = [&](const Operation& repeated) {
    const Timer graph = device.make_timer(Timing::graph, [&] {
      for (int round = 0; round < rounds; ++round) {
        buffers.restore();
        buffers.execute_each(repeated);
      }
    });
    return joules_per_call([&] { return device.joules(); }, graph);
  };

  const auto all = joules_with(operation);
  const auto restoring = all && buffers.need_restoring() ? joules_with([](const void*, void*) {}) : 0.0;
  if (!all || !restoring || *all <= *restoring) return std::nullopt;
  return (*all - *restoring) / (rounds * executions);
}

}  // namespace cufft_bench
