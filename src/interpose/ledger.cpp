#include "interpose/ledger.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <tuple>

#include "interpose/environment.hpp"

namespace cufft_bench::interpose {
namespace {

constexpr std::size_t max_entries = 1 << 18;
constexpr std::size_t max_reasons = 1024;
constexpr std::string_view extension = ".ledger";

// This process's rank, and how many there are. A launcher comes before those that it may run under.
std::pair<std::int64_t, std::int64_t> rank_among_ranks() {
  const auto number = [](const char* name) { return std::strtoll(variable(name).c_str(), nullptr, 10); };
  for (const auto& [rank, ranks] : {std::pair{"RANK", "WORLD_SIZE"},
                                    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                    {"PMI_RANK", "PMI_SIZE"},
                                    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}) {
    if (!variable(rank).empty() && number(ranks) > 0) return {number(rank), number(ranks)};
  }
  return {0, 0};
}

}  // namespace

Ledger::Ledger() {
  const std::string folder = variable("FFTLAB_LEDGER");
  if (folder.empty()) return;
  Header header{};
  std::tie(header.rank, header.ranks) = rank_among_ranks();
  if (const std::string step = variable("SLURM_STEP_ID"); !step.empty())
    (variable("SLURM_JOB_ID") + '.' + step).copy(header.job_step.data(), header.job_step.size() - 1);

  path_ = (folder + "/XXXXXX").append(extension);
  const int file = mkostemps(path_.data(), extension.size(), O_CLOEXEC);
  void* const memory = file >= 0 && write(&header, sizeof header, 0) ? mmap(nullptr, max_entries * sizeof(LedgerEntry),
                                                                            PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                                                                     : MAP_FAILED;
  const int cause = errno;
  if (file >= 0) close(file);
  if (memory == MAP_FAILED) {
    std::fprintf(stderr, "fftlab: this process's calls are not counted: %s: %s\n", folder.c_str(),
                 std::strerror(cause));
    return;
  }
  header_ = static_cast<Header*>(memory);

  // Closing the file also sends what was stored in it to a file server.
  static const Ledger* const self = this;
  static const pid_t process = getpid();
  std::atexit([] {
    constexpr std::int64_t yes = 1;
    if (getpid() == process) self->write(&yes, sizeof yes, offsetof(Header, has_ended));
  });
}

LedgerEntry& Ledger::entry(const std::string& name, const std::string& obstacle) {
  if (header_ == nullptr) return unread_;
  if (const auto known = entries_.find({name, obstacle}); known != entries_.end()) return *known->second;
  LedgerEntry fresh{};
  name.copy(fresh.name.data(), fresh.name.size() - 1);
  obstacle.copy(fresh.obstacle.data(), fresh.obstacle.size() - 1);
  // Forked children count in the same file.
  const std::size_t place = ++header_->entries;
  const bool written = place < max_entries && write(&fresh, sizeof fresh, place * sizeof fresh);
  LedgerEntry* const entry = written ? reinterpret_cast<LedgerEntry*>(header_) + place : &unread_;
  if (!written) ++header_->lost_entries;
  if (place < max_entries) entries_[{name, obstacle}] = entry;
  return *entry;
}

Counter& Ledger::declined_calls(std::string_view reason) {
  if (const auto known = reasons_.find(reason); known != reasons_.end()) return *known->second;
  Counter& calls = entry(std::string(reason), "declined").calls;
  if (reasons_.size() < max_reasons) reasons_.emplace(reason, &calls);
  return calls;
}

// Written and not stored, since a store to a full disk is a SIGBUS. Opened anew, since programs close descriptors.
bool Ledger::write(const void* bytes, std::size_t count, std::size_t offset) const {
  const int file = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  if (file < 0) return false;
  const bool written = pwrite(file, bytes, count, static_cast<off_t>(offset)) == static_cast<ssize_t>(count);
  return close(file) == 0 && written;
}

}  // namespace cufft_bench::interpose
