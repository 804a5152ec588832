// On an idle card an event fires at once, so a timer would count the host's time until the launch as the card's.
#pragma once

#include <atomic>
#include <chrono>
#include <future>

#include "interpose/driver.hpp"

namespace cufft_bench::interpose {

// Holds a stream while it lives, so that what is enqueued meanwhile runs without gaps.
class ClosedGate {
 public:
  // In memory that the card reads. Gates that open in another order than they closed only lend each other a turn.
  struct Counts {
    std::atomic<std::uint32_t> opened;
    std::atomic<std::uint32_t> closed;
  };

  // They live as long as the current context. Null if it has no memory for them.
  static Counts* allocate_counts() {
    const RelaxedCapture relaxed;
    void* memory = nullptr;
    if (driver().allocate_pinned(&memory, sizeof(Counts), CU_MEMHOSTALLOC_DEVICEMAP) != CUDA_SUCCESS) return nullptr;
    return new (memory) Counts{};
  }

  ClosedGate(Counts& counts, CUstream stream)
      : opener_(std::async(std::launch::async, [&counts, enqueued = enqueued_.get_future()] {
          enqueued.wait_for(longest_wait);
          ++counts.opened;
        })) {
    driver().wait_for_value(stream, reinterpret_cast<CUdeviceptr>(&counts.opened), ++counts.closed,
                            CU_STREAM_WAIT_VALUE_GEQ);
  }
  ClosedGate(const ClosedGate&) = delete;
  ClosedGate& operator=(const ClosedGate&) = delete;
  ~ClosedGate() { enqueued_.set_value(); }

 private:
  // A call that waits for the stream, as under CUDA_LAUNCH_BLOCKING, would otherwise never return.
  static constexpr auto longest_wait = std::chrono::milliseconds(10);

  std::promise<void> enqueued_;
  std::future<void> opener_;  // its destructor waits
};

}  // namespace cufft_bench::interpose
