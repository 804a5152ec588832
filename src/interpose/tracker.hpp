// Follows a program's plans, and names and counts each execution. Recording and accelerating both build on it.
#pragma once

#include <cstdio>
#include <map>
#include <memory>
#include <mutex>

#include "interpose/decode.hpp"
#include "interpose/driver.hpp"
#include "interpose/ledger.hpp"

namespace cufft_bench::interpose {

// One plan, in one direction and placement. It lives as long as the plan, or a call of it.
struct Case {
  Decoded decoded;
  LedgerEntry* entry;
  std::shared_ptr<void> companion;  // from Tracker::companion_for
};

// All that cuFFT chooses a plan's kernels by, on one card. Plans with equal recipes compute alike.
struct Recipe {
  const void* library = nullptr;
  PlanCall call;
  std::uint64_t properties = 0;  // a hash of those that were set

  auto operator<=>(const Recipe&) const = default;
};

struct PlanSettings {
  Recipe recipe;
  std::uint64_t context = 0;  // 0 where it is not known
  CUstream stream = nullptr;
  void* work_area = nullptr;  // the program's
  std::size_t work_bytes = 0;
  bool allocates_work_area = true;
  bool has_work_area_policy = false;
};

struct Execution {
  const ExecCall& call;
  std::shared_ptr<const Case> what;
  PlanSettings plan;
  std::uint64_t context = 0;  // 0 unless the plan's is current
  bool captured = false;
  bool plan_is_idle = false;  // for certain, since all its calls are in this capture
};

// Never destroyed: programs call cuFFT from the destructors of their statics.
class Tracker : public Listener {
 public:
  Tracker();

  void planned(PlanId id, const PlanCall& call, PlanCost cost) noexcept final;
  void changed(PlanId id, Setting setting, std::uintptr_t value) noexcept final;
  int execute(PlanId id, const ExecCall& call) noexcept final;
  void forget(PlanId id) noexcept final;

 protected:
  ~Tracker() = default;

  // Returns a cufftResult. It may throw only before it has enqueued anything; cuFFT then gets the call.
  virtual int run(const Execution& execution) = 0;

  // What a module keeps for a case. It is asked at the first execution, under the tracker's lock.
  virtual std::shared_ptr<void> companion_for(const Decoded& /*decoded*/, const PlanSettings& /*plan*/) {
    return nullptr;
  }

  // Counts a call that went to cuFFT for that reason.
  void note_declined(std::string_view reason);

 private:
  struct Plan {
    bool is_made = false;
    std::int64_t nanoseconds = 0;  // that the planning took
    PlanSettings settings;
    unsigned callbacks = 0;                            // a bit for each type
    const char* spread = nullptr;                      // how, if it is over more than one card
    std::array<std::shared_ptr<const Case>, 4> cases;  // by direction and placement, once met
    LedgerEntry* charged = nullptr;  // with the planning, until an execution shows which case it was for
    std::int64_t calls = 0;
    cuuint64_t capture = 0;  // the latest
    std::int64_t calls_in_capture = 0;
  };

  Case case_of(const Plan& plan, bool inverse, bool in_place);
  Execution resolve(PlanId id, const ExecCall& call);
  // Returns whether the plan has had no call outside that capture.
  bool count_captured_call(PlanId id, cuuint64_t capture);

  std::mutex mutex_;
  Ledger ledger_;
  std::map<PlanId, Plan> plans_;
};

template <class Kind>
Listener* start_tracker() {
  try {
    return new Kind;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "fftlab: this process calls cuFFT unseen: %s\n", error.what());
    return nullptr;
  }
}

}  // namespace cufft_bench::interpose
