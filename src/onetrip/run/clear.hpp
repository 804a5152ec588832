// Zeroes the counters of a joined launch. Unlike a memset, it lets that launch get ready meanwhile.
#pragma once

#include "onetrip/run/kernel.hpp"

namespace onetrip {

class CounterClearer {
 public:
  CounterClearer();

  void enqueue(void* counters, Word bytes, const Execution& execution, cudaStream_t stream) const;

 private:
  Kernel kernel_;
};

}  // namespace onetrip
