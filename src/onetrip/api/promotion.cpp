#include "onetrip/api/promotion.hpp"

#include <unordered_map>

#include "onetrip/api/choose.hpp"

namespace onetrip {
namespace {

// Compiling takes a second or two of a spare core, and then about halves the GPU's time.
constexpr Word least_microseconds = 50'000;
constexpr Word least_executions = 3;
constexpr std::size_t most_families = 4096;

// The general kernel takes about a launch's time and two copies for each axis.
Word rough_microseconds(const Transform& transform, const Card& card) {
  return transform.rank() * (5 + 4 * transform.bins() * transform.point_bytes() / (1000 * card.gigabytes_per_second));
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

Promotion::Promotion(const Transform& transform, const Card& card)
    : transform_(transform),
      card_(card),
      use_(use_of(family_key(transform, card))),
      microseconds_(rough_microseconds(transform, card)) {}

void Promotion::note_execution() {
  ++use_->executions;
  use_->microseconds += microseconds_;
}

const CompiledRoute* Promotion::route(bool awaited) {
  const std::scoped_lock lock(mutex_);
  if (!job_) {
    if (!awaited && (use_->executions < least_executions || use_->microseconds < least_microseconds)) return nullptr;
    auto task = std::make_shared<std::packaged_task<CompiledRoute()>>(
        [transform = transform_, card = card_] { return likeliest_route(transform, card); });
    route_ = task->get_future();
    auto job = std::make_shared<BackgroundJob>(BackgroundJob{[task] { (*task)(); }, use_.get()});
    in_background(job, awaited);
    job_ = std::move(job);
  }
  return route_.wait_for(std::chrono::seconds(0)) == std::future_status::ready ? &route_.get() : nullptr;
}

}  // namespace onetrip
