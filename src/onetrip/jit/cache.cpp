#include "onetrip/jit/cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <tuple>
#include <vector>

#include "onetrip/failure.hpp"

namespace onetrip {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t digest_length = 32;
// Only files with this ending are ever removed, whatever else the folder holds.
constexpr std::string_view extension = ".onetrip";

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// Sizes are tallied in whole ones.
constexpr std::uintmax_t unit_bytes = 1024;

std::uintmax_t units_of(std::uintmax_t bytes) { return (bytes + unit_bytes - 1) / unit_bytes; }

bool is_trusted(const struct stat& file) {
  return S_ISREG(file.st_mode) && (file.st_uid == geteuid() || file.st_uid == 0) &&
         (file.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

constexpr std::time_t claim_seconds = 60;

// Never negative, since a file server's clock may be ahead.
std::optional<std::time_t> seconds_since_written(const fs::path& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return std::nullopt;
  return std::abs(std::time(nullptr) - status.st_mtime);
}

// Checked once it is open, since whoever can write the folder can swap its files.
class TrustedFile {
 public:
  TrustedFile(const fs::path& path, int flags)
      : descriptor_(open(path.c_str(), flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
    struct stat status{};
    if (fstat(descriptor_, &status) == 0 && is_trusted(status)) size = status.st_size;
  }
  TrustedFile(const TrustedFile&) = delete;
  TrustedFile& operator=(const TrustedFile&) = delete;
  ~TrustedFile() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  [[nodiscard]] int descriptor() const { return descriptor_; }

  std::optional<std::uintmax_t> size;  // if it is trusted

 private:
  int descriptor_;
};

}  // namespace

// A word at a time, since a plan from the cache reads some hundred kilobytes. The multiplier is PCG's.
std::string digest(std::string_view bytes) {
  __extension__ using Wide = unsigned __int128;
  Wide hash = bytes.size();
  const auto mix = [&](std::uint64_t word) {
    hash = ((hash ^ word) + 1) * (Wide{0x2360ed051fc65da4} << 64 | 0x4385df649fccf645);
    hash ^= hash >> 64;
  };
  std::uint64_t word = 0;
  for (; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    mix(word);
  }
  for (const unsigned char byte : bytes) mix(byte);
  std::string digits(digest_length, '0');
  for (char& digit : digits) {
    digit = "0123456789abcdef"[hash & 15];
    hash >>= 4;
  }
  return digits;
}

Cache Cache::from_environment() {
  std::uintmax_t mebibytes = 256;
  if (const std::string_view bound = variable("ONETRIP_CACHE_MIB"); !bound.empty()) {
    const auto [end, error] = std::from_chars(bound.begin(), bound.end(), mebibytes);
    if (error != std::errc{} || end != bound.end() || mebibytes > 1U << 30)
      throw Failure(ONETRIP_INVALID_ARGUMENT, "ONETRIP_CACHE_MIB is '", bound, "', which is not a whole number of MiB");
  }
  fs::path folder = variable("ONETRIP_CACHE");
  if (folder.empty() && !variable("XDG_CACHE_HOME").empty()) folder = fs::path(variable("XDG_CACHE_HOME")) / "onetrip";
  if (folder.empty() && !variable("HOME").empty()) folder = fs::path(variable("HOME")) / ".cache/onetrip";
  return {folder, folder.empty() ? 0 : mebibytes << 20};
}

// Where another user's entry has the name, this user's own lies beside it.
fs::path Cache::path_of(std::string_view key) const {
  const std::string name = digest(key);
  const fs::path usual = folder_ / text_of(name, extension);
  struct stat status{};
  const bool taken = lstat(usual.c_str(), &status) == 0 && status.st_uid != geteuid() && !is_trusted(status);
  return taken ? folder_ / text_of(name, '-', geteuid(), extension) : usual;
}

std::optional<std::string> Cache::find(std::string_view key) const {
  if (most_bytes_ == 0) return std::nullopt;
  const TrustedFile file(path_of(key), O_RDONLY);
  if (!file.size || *file.size < digest_length || *file.size > most_bytes_) return std::nullopt;
  std::string entry(*file.size, '\0');
  if (read(file.descriptor(), entry.data(), entry.size()) != std::ssize(entry)) return std::nullopt;
  std::string value = entry.substr(digest_length);
  if (!entry.starts_with(digest(digest(key) + value))) return std::nullopt;
  futimens(file.descriptor(), nullptr);
  return value;
}

void Cache::store(std::string_view key, std::string_view value) const {
  if (most_bytes_ == 0) return;
  std::error_code ignored;
  fs::create_directories(folder_, ignored);
  // Renaming is atomic, so that a reader sees a whole entry or none.
  std::string draft = (folder_ / "draft-XXXXXX") += extension;
  const int descriptor = mkstemps(draft.data(), extension.size());
  if (descriptor < 0) return;
  const std::string entry = digest(digest(key).append(value)).append(value);
  fchmod(descriptor, S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH);
  const bool written = write(descriptor, entry.data(), entry.size()) == std::ssize(entry);
  if (close(descriptor) == 0 && written) fs::rename(draft, path_of(key), ignored);
  fs::remove(draft, ignored);
  keep_within_bound(entry.size());
}

// Each user has their own, since one's entries do not count for another.
fs::path Cache::claim_path_of(std::string_view key) const {
  return folder_ / text_of("claim-", digest(key), '-', geteuid(), extension);
}

// Creating a file is the one lock that every shared file system has.
Cache::Claim Cache::claim(std::string_view key) const {
  if (most_bytes_ == 0) return Claim::impossible;
  std::error_code ignored;
  fs::create_directories(folder_, ignored);
  const fs::path path = claim_path_of(key);
  if (const auto age = seconds_since_written(path)) {
    if (*age < claim_seconds) return Claim::lost;
    if (unlink(path.c_str()) != 0 && errno != ENOENT) return Claim::impossible;
  }
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) return errno == EEXIST ? Claim::lost : Claim::impossible;
  close(descriptor);
  return Claim::won;
}

bool Cache::is_claimed(std::string_view key) const {
  return seconds_since_written(claim_path_of(key)).value_or(claim_seconds) < claim_seconds;
}

void Cache::release(std::string_view key) const { unlink(claim_path_of(key).c_str()); }

// Listing a full folder is slow, so a tally says when to. It has a byte for each unit, which appending adds atomically.
void Cache::keep_within_bound(std::uintmax_t added_bytes) const {
  const TrustedFile tally(folder_ / text_of(".tally-", geteuid()), O_WRONLY | O_APPEND | O_CREAT);
  const std::string added(units_of(added_bytes), '\0');
  const std::uintmax_t most_units = most_bytes_ / unit_bytes;
  const std::uintmax_t tallied = tally.size.value_or(0);
  if (tallied > 0 && tallied + added.size() <= most_units &&
      write(tally.descriptor(), added.data(), added.size()) == std::ssize(added))
    return;
  const std::uintmax_t kept = drop_least_recent(most_units - most_units / 8);
  if (tally.size) std::ignore = ftruncate(tally.descriptor(), static_cast<off_t>(kept));
}

std::uintmax_t Cache::drop_least_recent(std::uintmax_t kept_units) const {
  struct Entry {
    fs::file_time_type used;
    std::uintmax_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(folder_, error); !error && file != fs::directory_iterator(); file.increment(error)) {
    std::error_code gone;
    Entry entry{file->last_write_time(gone), file->file_size(gone), file->path()};
    if (!gone && entry.path.extension() == extension) entries.push_back(std::move(entry));
  }
  std::ranges::sort(entries, std::greater{}, &Entry::used);
  std::uintmax_t listed = 0;
  std::uintmax_t kept = 0;
  for (const Entry& entry : entries) {
    listed += units_of(entry.bytes);
    if (listed <= kept_units) {
      kept = listed;
    } else {
      fs::remove(entry.path, error);
    }
  }
  return kept;
}

}  // namespace onetrip
