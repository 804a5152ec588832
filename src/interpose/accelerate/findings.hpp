// What trials have found: in this process, and through onetrip's cache in earlier runs and other ranks.
#pragma once

#include <bit>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "interpose/tracker.hpp"

namespace cufft_bench::interpose {

// The texts that findings are kept under, for one plan in one stream's context.
struct Subject {
  Subject(const Execution& execution, const std::string& model);

  static std::int64_t least_in_bucket(std::int64_t batch) {
    return static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(batch));
  }
  [[nodiscard]] std::string bucket_of(std::int64_t batch) const;

  std::string family;  // any batch
  std::string bucket;  // batches from one power of two up to the next
  std::string plan;    // all that cuFFT was told
  bool is_whole_card;  // and not a green context, whose findings hold for nobody else
};

// A `Value` is plain bytes.
class Findings {
 public:
  template <class Value>
  [[nodiscard]] std::optional<Value> find(const std::string& key) {
    const std::string bytes = find_bytes(key);
    if (bytes.size() != sizeof(Value)) return std::nullopt;
    Value value;
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }

  template <class Value>
  Value keep(const std::string& key, const Value& value, bool on_disk) {
    keep_bytes(key, {reinterpret_cast<const char*>(&value), sizeof value}, on_disk);
    return value;
  }

  // How often this process has counted that key, with this time.
  std::int64_t count(const std::string& key);

 private:
  std::string find_bytes(const std::string& key);
  void keep_bytes(const std::string& key, const std::string& bytes, bool on_disk);

  std::mutex mutex_;
  std::map<std::string, std::string> known_;
  std::map<std::string, std::int64_t> counts_;
};

}  // namespace cufft_bench::interpose
