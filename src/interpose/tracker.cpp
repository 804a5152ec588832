#include "interpose/tracker.hpp"

#include <cufft.h>
#include <pthread.h>

#include <bit>
#include <optional>
#include <utility>

namespace cufft_bench::interpose {
namespace {

void charge(LedgerEntry& entry, std::int64_t nanoseconds, int sign) {
  entry.plans += sign;
  entry.plan_nanoseconds += sign * nanoseconds;
}

// Empty for a stream that is not captured. Nothing of ours may go into the default stream either, while a stream that
// waits for it is captured.
std::optional<cuuint64_t> capture_of(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  cuuint64_t id = 0;
  const bool implicit = driver().get_capture(stream, &status, &id) == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
  return implicit || status != CU_STREAM_CAPTURE_STATUS_NONE ? std::optional(id) : std::nullopt;
}

}  // namespace

Tracker::Tracker() {
  static std::mutex* held_over_fork = &mutex_;
  const auto unlock = [] { held_over_fork->unlock(); };
  pthread_atfork([] { held_over_fork->lock(); }, unlock, unlock);
}

void Tracker::planned(PlanId id, const PlanCall& call, PlanCost cost) noexcept try {
  const std::scoped_lock lock(mutex_);
  Plan& plan = plans_[id];
  plan.is_made = true;
  plan.nanoseconds = cost.nanoseconds;
  plan.cases = {};
  plan.settings.work_bytes = cost.work_bytes;
  plan.settings.recipe.library = id.library;
  plan.settings.recipe.call = call;
  plan.charged = case_of(plan, false, false).entry;
  charge(*plan.charged, plan.nanoseconds, 1);
  plan.settings.context = CallContext(0).id();
} catch (const std::exception& error) {
  std::fprintf(stderr, "fftlab: a plan is not followed: %s\n", error.what());
}

void Tracker::changed(PlanId id, Setting setting, std::uintptr_t value) noexcept {
  const std::scoped_lock lock(mutex_);
  Plan& plan = plans_[id];
  void* const pointer = std::bit_cast<void*>(value);
  switch (setting) {
    case Setting::stream: plan.settings.stream = static_cast<CUstream>(pointer); return;
    case Setting::work_area: plan.settings.work_area = pointer; return;
    case Setting::auto_allocation:
      // Once the plan is made, cuFFT has allocated or not.
      if (!plan.is_made) plan.settings.allocates_work_area = value != 0;
      return;
    case Setting::work_area_policy: plan.settings.has_work_area_policy = true; return;
    case Setting::property:
      plan.settings.recipe.properties = plan.settings.recipe.properties * 1'000'003 + value + 1;
      break;
    case Setting::callback: plan.callbacks |= 1U << value % 32; break;
    case Setting::no_callback: plan.callbacks &= ~(1U << value % 32); break;
    case Setting::several_gpus: plan.spread = "it runs on several GPUs"; break;
    case Setting::distributed: plan.spread = "cuFFTMp spreads it over several processes"; break;
  }
  plan.cases = {};
}

int Tracker::execute(PlanId id, const ExecCall& call) noexcept try {
  Execution execution = resolve(id, call);
  const CallContext context(execution.plan.context);
  if (execution.plan.context == 0 || execution.plan.context == context.id()) execution.context = context.id();
  if (const auto capture = capture_of(execution.plan.stream)) {
    execution.captured = true;
    execution.plan_is_idle = count_captured_call(id, *capture);
  }
  const int status = run(execution);
  if (status == CUFFT_SUCCESS) {
    ++execution.what->entry->calls;
    if (execution.captured) ++execution.what->entry->captured_calls;
    if (execution.plan.recipe.call.input.embedded) ++execution.what->entry->embedded_calls;
  }
  return status;
} catch (const std::exception&) {
  return call.on_cufft();
}

void Tracker::forget(PlanId id) noexcept {
  const std::scoped_lock lock(mutex_);
  plans_.erase(id);
}

void Tracker::note_declined(std::string_view reason) {
  const std::scoped_lock lock(mutex_);
  ++ledger_.declined_calls(reason);
}

Case Tracker::case_of(const Plan& plan, bool inverse, bool in_place) {
  Decoded decoded = plan.is_made ? decode(plan.settings.recipe.call, inverse, in_place)
                                 : Decoded{"unknown", "its planning was not seen"};
  if (plan.callbacks != 0) decoded.obstacle = "it has a callback";
  if (plan.spread != nullptr) decoded.obstacle = plan.spread;
  return {decoded, &ledger_.entry(decoded.name, decoded.obstacle), nullptr};
}

Execution Tracker::resolve(PlanId id, const ExecCall& call) {
  const std::scoped_lock lock(mutex_);
  Plan unseen;
  const auto found = plans_.find(id);
  Plan& plan = found != plans_.end() ? found->second : unseen;
  const bool inverse = call.direction == CUFFT_INVERSE;
  const bool in_place = call.input == call.output;
  std::shared_ptr<const Case>& what = plan.cases.at(2 * static_cast<int>(inverse) + static_cast<int>(in_place));
  if (what == nullptr) {
    Case met = case_of(plan, inverse, in_place);
    met.companion = companion_for(met.decoded, plan.settings);
    what = std::make_shared<const Case>(std::move(met));
  }
  if (LedgerEntry* guessed = std::exchange(plan.charged, nullptr); guessed != nullptr) {
    charge(*guessed, plan.nanoseconds, -1);
    charge(*what->entry, plan.nanoseconds, 1);
  }
  ++plan.calls;
  return {call, what, plan.settings};
}

bool Tracker::count_captured_call(PlanId id, cuuint64_t capture) {
  const std::scoped_lock lock(mutex_);
  const auto found = plans_.find(id);
  if (found == plans_.end()) return false;
  Plan& plan = found->second;
  if (std::exchange(plan.capture, capture) != capture) plan.calls_in_capture = 0;
  return ++plan.calls_in_capture == plan.calls;
}

}  // namespace cufft_bench::interpose
