// A bounded cache on disk that many processes share. It never fails: what it cannot read or write is a miss.
// Entries are code, so one counts only if nobody but this user or root can have written it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace onetrip {

class Cache {
 public:
  // From ONETRIP_CACHE and ONETRIP_CACHE_MIB, by default in the user's cache folder.
  static Cache from_environment();

  Cache(std::filesystem::path folder, std::uintmax_t most_bytes)
      : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  [[nodiscard]] std::optional<std::string> find(std::string_view key) const;
  void store(std::string_view key, std::string_view value) const;

  // A claim tells other processes, on any node, that one is at work on something. It ends when any process releases it,
  // or after a minute, since its owner may have been killed.
  enum class Claim : std::uint8_t { won, lost, impossible };
  [[nodiscard]] Claim claim(std::string_view key) const;
  [[nodiscard]] bool is_claimed(std::string_view key) const;
  void release(std::string_view key) const;

 private:
  [[nodiscard]] std::filesystem::path claim_path_of(std::string_view key) const;
  [[nodiscard]] std::filesystem::path path_of(std::string_view key) const;
  void keep_within_bound(std::uintmax_t added_bytes) const;
  [[nodiscard]] std::uintmax_t drop_least_recent(std::uintmax_t kept_units) const;

  std::filesystem::path folder_;
  std::uintmax_t most_bytes_;
};

// 32 hexadecimal digits.
std::string digest(std::string_view bytes);

}  // namespace onetrip
