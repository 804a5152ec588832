// Holds a stream while the host queues a sample, so that the card then runs it with no gaps between launches.
#pragma once

#include <cuda_runtime_api.h>

#include "core/memory.hpp"

namespace cufft_bench {

class Gate {
 public:
  Gate();

  // The stream's earlier gate must have ended.
  void close(cudaStream_t stream);
  void open();
  // Whether the last gate gave up waiting. It does, rather than deadlock, under a profiler or a call that
  // synchronises. Valid once the stream has finished.
  [[nodiscard]] bool timed_out() const;

 private:
  Memory flags_;
};

}  // namespace cufft_bench
