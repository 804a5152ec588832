#include "interpose/ledger.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <system_error>

namespace cufft_bench::interpose {
namespace {

constexpr std::int64_t max_entries = 1 << 18;

}  // namespace

Ledger::Ledger() {
  const char* path = std::getenv("FFTLAB_LEDGER");
  if (path == nullptr) throw std::runtime_error("FFTLAB_LEDGER is not set; start the program with fftlab");
  path_ = path;
  const int file = open(path, O_RDWR | O_CLOEXEC);
  if (file < 0) throw std::system_error(errno, std::generic_category(), path_);
  memory_ = mmap(nullptr, max_entries * sizeof(LedgerEntry), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  const int cause = errno;
  close(file);
  if (memory_ == MAP_FAILED) throw std::system_error(cause, std::generic_category(), path_);
}

LedgerEntry& Ledger::add(const std::string& name, const std::string& obstacle) {
  LedgerEntry entry{};
  name.copy(entry.name.data(), entry.name.size() - 1);
  obstacle.copy(entry.obstacle.data(), entry.obstacle.size() - 1);
  Header& header = *static_cast<Header*>(memory_);
  const std::int64_t place = ++header.entries;
  // Written and not stored, since a store to a full disk is a SIGBUS. Opened anew, since programs close descriptors.
  const int file = place < max_entries ? open(path_.c_str(), O_WRONLY | O_CLOEXEC) : -1;
  const bool written = file >= 0 && pwrite(file, &entry, sizeof entry, place * sizeof entry) == sizeof entry;
  if (file >= 0) close(file);
  if (written) return static_cast<LedgerEntry*>(memory_)[place];
  ++header.lost_entries;
  return unread_;
}

}  // namespace cufft_bench::interpose
