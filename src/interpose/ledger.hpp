// Counters in a mapped file, so that a crash or a kill loses none. Each process has its own in the ledger's folder,
// since two nodes cannot share a mapping. scripts/fftlab/interpose/ledger.py reads them.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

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

// It lives as long as the process, and one thread uses it at a time.
class Ledger {
 public:
  // In the folder that FFTLAB_LEDGER names. If there is none, or it takes no file, nothing is counted.
  Ledger();

  // Where the file or its disk is full, the entry is one that nobody reads, and the file notes the loss.
  LedgerEntry& entry(const std::string& name, const std::string& obstacle);
  // Of the calls that went to cuFFT for that reason.
  Counter& declined_calls(std::string_view reason);

 private:
  // It takes the place of the first entry.
  struct Header {
    Counter entries;
    Counter lost_entries;
    std::int64_t has_ended;
    std::int64_t rank;
    std::int64_t ranks;              // 0 without a launcher
    std::array<char, 472> job_step;  // which tells two launches apart
  };
  static_assert(sizeof(Header) == sizeof(LedgerEntry));

  bool write(const void* bytes, std::size_t count, std::size_t offset) const;

  std::string path_;
  Header* header_ = nullptr;
  std::map<std::pair<std::string, std::string>, LedgerEntry*> entries_;
  std::map<std::string, Counter*, std::less<>> reasons_;
  LedgerEntry unread_{};
};

}  // namespace cufft_bench::interpose
