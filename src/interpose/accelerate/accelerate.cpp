// The module of `fftlab accelerate`: onetrip runs what it has proved to run faster, and cuFFT whatever is in doubt.
#include <cufft.h>
#include <unistd.h>

#include <tuple>
#include <vector>

#include "interpose/accelerate/check.hpp"

namespace cufft_bench::interpose {
namespace {

// Some programs plan anew for every call. So a few takeovers outlive their plans, if they hold next to no memory.
constexpr std::size_t most_idle = 32;
constexpr std::size_t most_idle_bytes = 1 << 20;

// Null if nothing in this call itself keeps it on cuFFT.
const char* doubt_about(const Execution& execution, bool checks) {
  const PlanSettings& plan = execution.plan;
  if (execution.context == 0 || execution.what->companion == nullptr) return "its context is not current";
  if (!is_regular(execution.call, execution.what->decoded.transform))
    return "its type, direction or alignment is irregular";
  if (!plan.allocates_work_area && plan.work_area == nullptr && plan.work_bytes > 0) return "it has no work area";
  if (plan.has_work_area_policy) return "it has a work area policy";
  if (!execution.captured) return nullptr;
  if (checks) return "a captured call cannot be checked";
  // In a green context onetrip may fall back on kernels that take a workspace of their own.
  return driver().context_id_of(plan.stream) == execution.context ? nullptr : "captured on another context's stream";
}

class Accelerator final : public Tracker {
 public:
  // What lies on a card is freed only here, where its context is known to live.
  void catch_up() noexcept override try {
    if (getpid() != process_) return;
    const CallContext context(0);
    const RelaxedCapture relaxed;
    std::unique_lock lock(mutex_);
    const auto found = cards_.find(context.id());
    if (found == cards_.end()) return;
    Card& card = found->second;
    std::vector<std::shared_ptr<Takeover>> dropped;
    const bool plans_ended = drop_idle(card, dropped);
    lock.unlock();
    dropped.clear();
    if ((card.graphs.sweep() || plans_ended) && card.pool.get() != nullptr) driver().trim_pool(card.pool.get(), 0);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next plan tries again
  }

 private:
  struct Shared {
    std::shared_ptr<Takeover> takeover;
    std::uint64_t idle_since = 0;  // in `ended_`, or 0 while a plan has it
  };

  std::shared_ptr<void> companion_for(const Decoded& decoded, const PlanSettings& plan) override {
    const CallContext context(plan.context);
    if (!decoded.obstacle.empty() || plan.context == 0 || context.id() != plan.context) return nullptr;
    const RelaxedCapture relaxed;
    const std::scoped_lock lock(mutex_);
    Card& card = cards_[plan.context];
    Shared& shared = takeovers_[{&card, decoded.name, plan.recipe}];
    if (shared.takeover == nullptr) shared.takeover = std::make_shared<Takeover>(options_, findings_, card);
    shared.idle_since = 0;
    return shared.takeover;
  }

  int run(const Execution& execution) override try {
    if (!execution.what->decoded.obstacle.empty()) return execution.call.on_cufft();
    if (const char* doubt = doubt_about(execution, options_.checks)) return decline(execution, doubt);
    Takeover& takeover = *static_cast<Takeover*>(execution.what->companion.get());
    const std::shared_ptr<const Ruling> ruling = takeover.ruling_on(execution);
    if (!ruling->obstacle.empty()) return decline(execution, ruling->obstacle);

    const RelaxedCapture relaxed;
    const std::shared_ptr<const Substitute> substitute = takeover.substitute();
    const Pool& pool = takeover.card.pool;
    const CUstream stream = execution.plan.stream;
    LedgerEntry& entry = *execution.what->entry;
    if (options_.checks) {
      const std::uint64_t number = entry.calls - entry.captured_calls + 1;
      // Not every call, since each check waits for the card.
      return std::has_single_bit(number) ? run_both(*substitute, ruling->mixes_edges, execution, pool)
                                         : execution.call.on_cufft();
    }
    WorkArea area = work_area_of(execution);
    if (execution.captured) area = takeover.card.graphs.hold(substitute, area, pool, stream);
    substitute->enqueue(execution.call.input, execution.call.output, ruling->mixes_edges, area, pool, stream);
    ++entry.taken_calls;
    return CUFFT_SUCCESS;
  } catch (const std::exception& reason) {
    return decline(execution, reason.what());
  }

  int decline(const Execution& execution, std::string_view reason) {
    note_declined(reason);
    return execution.call.on_cufft();
  }

  // Returns whether any takeover has lost its last plan since the last time.
  bool drop_idle(const Card& card, std::vector<std::shared_ptr<Takeover>>& dropped) {
    const std::uint64_t ended_before = ended_;
    for (auto next = takeovers_.begin(); next != takeovers_.end();) {
      auto& [takeover, idle_since] = next->second;
      const bool is_idle = &takeover->card == &card && takeover.use_count() == 1;
      if (is_idle && idle_since == 0) idle_since = ++ended_;
      const bool goes = is_idle && (ended_ - idle_since >= most_idle || takeover->held_bytes() > most_idle_bytes);
      if (goes) dropped.push_back(std::move(takeover));
      next = goes ? takeovers_.erase(next) : std::next(next);
    }
    return ended_ != ended_before;
  }

  const pid_t process_ = getpid();  // a forked child has no use of its parent's card
  const Options options_;
  Findings findings_;
  std::mutex mutex_;
  std::map<std::uint64_t, Card> cards_;  // by the id of the context
  std::map<std::tuple<const Card*, std::string, Recipe>, Shared> takeovers_;
  std::uint64_t ended_ = 0;
};

}  // namespace
}  // namespace cufft_bench::interpose

cufft_bench::interpose::Listener* fftlab_listener() {
  return cufft_bench::interpose::start_tracker<cufft_bench::interpose::Accelerator>();
}
