// The threads that search and compile.
#pragma once

#include <functional>
#include <memory>

namespace onetrip {

// Calls `job` with each index, on all cores. It rethrows the first exception once all have ended.
void on_all_cores(std::size_t count, const std::function<void(std::size_t)>& job);

struct BackgroundJob {
  std::function<void()> run;  // it must not throw
  // Jobs of one subject run one after another, so that a later one finds an earlier one's work in the cache.
  const void* subject = nullptr;
};

// Runs it on one of a few threads of low priority, unless its owner has dropped it by then. While a job that is
// `awaited` waits, there is a thread for each core.
void in_background(const std::shared_ptr<BackgroundJob>& job, bool awaited);

}  // namespace onetrip
