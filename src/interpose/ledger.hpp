// Counters in a file that every process of a command maps, so that a crash or a kill loses none.
// scripts/fftlab/interpose/ledger.py makes the file and reads it.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string>

namespace cufft_bench::interpose {

using Counter = std::atomic<std::int64_t>;

struct LedgerEntry {
  std::array<char, 248> name;
  std::array<char, 64> obstacle;
  Counter calls;
  Counter captured_calls;
  Counter embedded_calls;
  Counter plans;
  Counter plan_nanoseconds;
  Counter taken_calls;
  Counter checked_calls;
  std::atomic<double> worst_error;
  Counter timed_calls;
  std::array<std::atomic<float>, 32> milliseconds;  // of the latest timed calls
};
static_assert(sizeof(LedgerEntry) == 512);

class Ledger {
 public:
  // Maps the file that FFTLAB_LEDGER names, for the life of the process. Throws std::runtime_error.
  Ledger();

  // Where the file or its disk is full, the entry is one that nobody reads, and the file counts the loss.
  LedgerEntry& add(const std::string& name, const std::string& obstacle);

 private:
  // It takes the place of the first entry.
  struct Header {
    Counter entries;
    Counter lost_entries;
  };

  std::string path_;
  void* memory_;
  LedgerEntry unread_{};
};

}  // namespace cufft_bench::interpose
