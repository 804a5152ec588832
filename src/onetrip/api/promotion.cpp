#include "onetrip/api/promotion.hpp"

#include <unordered_map>

#include "onetrip/api/choose.hpp"

namespace onetrip {
namespace {

// Compiling takes a second or two of a spare core, and then about halves the GPU's time.
constexpr Word least_microseconds = 50'000;
constexpr Word least_executions = 3;
constexpr std::size_t most_families = 4096;

// The general kernel takes about a launch's time and two copies for each axis, and for each expression.
Word rough_microseconds(const Job& job, const Card& card) {
  const Transform& transform = job.transform;
  const Word launches = transform.rank() * (transform.convolves() ? 2 : 1) +
                        std::ranges::count_if(job.expressions, [](const Expression& own) { return own.size() > 2; });
  return launches * (5 + 4 * transform.bins() * transform.point_bytes() / (1000 * card.gigabytes_per_second));
}

}  // namespace

std::shared_ptr<Promotion::Use> Promotion::use_of(const std::string& family) {
  static std::mutex mutex;
  static auto& uses = *new std::unordered_map<std::string, std::shared_ptr<Use>>;
  const std::scoped_lock lock(mutex);
  if (uses.size() >= most_families) std::erase_if(uses, [](const auto& use) { return use.second.use_count() == 1; });
  std::shared_ptr<Use>& use = uses[family];
  if (!use) use = std::make_shared<Use>();
  return use;
}

Promotion::Promotion(const Job& job, const Card& card)
    : job_{job.transform, job.expressions},
      card_(card),
      use_(use_of(family_key(first_transform(job), card))),
      microseconds_(rough_microseconds(job, card)) {}

void Promotion::note_execution() {
  ++use_->executions;
  use_->microseconds += microseconds_;
}

const CompiledChain* Promotion::chain(bool awaited) {
  const std::scoped_lock lock(mutex_);
  if (!work_) {
    if (!awaited && (use_->executions < least_executions || use_->microseconds < least_microseconds)) return nullptr;
    auto task = std::make_shared<std::packaged_task<CompiledChain()>>(
        [job = job_, card = card_] { return likeliest_chain(job, card); });
    chain_ = task->get_future();
    auto work = std::make_shared<BackgroundJob>(BackgroundJob{[task] { (*task)(); }, use_.get()});
    in_background(work, awaited);
    work_ = std::move(work);
  }
  return chain_.wait_for(std::chrono::seconds(0)) == std::future_status::ready ? &chain_.get() : nullptr;
}

}  // namespace onetrip
