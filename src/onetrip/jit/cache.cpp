#include "onetrip/jit/cache.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <fstream>
#include <sstream>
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

}  // namespace

// FNV-1a in 128 bits.
std::string digest(std::string_view bytes) {
  __extension__ using Wide = unsigned __int128;
  Wide hash = Wide{0x6c62272e07bb0142} << 64 | 0x62b821756295c58d;
  for (const unsigned char byte : bytes) hash = (hash ^ byte) * ((Wide{1} << 88) + 0x13b);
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

fs::path Cache::path_of(std::string_view key) const { return (folder_ / digest(key)) += extension; }

std::optional<std::string> Cache::find(std::string_view key) const {
  if (most_bytes_ == 0) return std::nullopt;
  const fs::path path = path_of(key);
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string entry = std::move(bytes).str();
  if (entry.size() < digest_length) return std::nullopt;
  std::string value = entry.substr(digest_length);
  if (!entry.starts_with(digest(digest(key) + value))) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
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
  close(descriptor);
  fs::permissions(draft, fs::perms::group_read | fs::perms::others_read, fs::perm_options::add, ignored);
  std::ofstream file(draft, std::ios::binary);
  file << digest(digest(key).append(value)) << value;
  file.close();
  if (file) fs::rename(draft, path_of(key), ignored);
  fs::remove(draft, ignored);
  drop_least_recent();
}

void Cache::drop_least_recent() const {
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
  std::uintmax_t kept = 0;
  for (const Entry& entry : entries) {
    kept += entry.bytes;
    if (kept > most_bytes_) fs::remove(entry.path, error);
  }
}

}  // namespace onetrip
