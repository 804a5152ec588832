// Zeroes the counters of a joined launch. Unlike a memset, it lets that launch get ready meanwhile.
#pragma once

#include "onetrip/run/gpu.hpp"

namespace onetrip {

class CounterClearer {
 public:
  CounterClearer();

  void enqueue(void* counters, Word bytes, cudaStream_t stream) const;

 private:
  bool starts_early_;
};

}  // namespace onetrip
