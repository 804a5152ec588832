// How a call gets back to cuFFT.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>

namespace cufft_bench::interpose {

// Why a call of a chosen case goes to cuFFT after all. The ledger keeps 53 characters of it.
struct Declined : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void require(bool condition, const char* otherwise) {
  if (!condition) throw Declined(otherwise);
}

// What is made at the first call that needs it, or the reason why it cannot be.
template <class Value>
class Attempt {
 public:
  [[nodiscard]] bool is_made() const { return is_made_; }

  template <class... Arguments>
  const Value& get(const Arguments&... arguments) {
    if (!is_made_) make(arguments...);
    require(value_.has_value(), obstacle_.c_str());
    return *value_;  // NOLINT(bugprone-unchecked-optional-access)
  }

 private:
  template <class... Arguments>
  void make(const Arguments&... arguments) {
    const std::scoped_lock lock(mutex_);
    try {
      if (!is_made_) value_.emplace(arguments...);
    } catch (const Declined& reason) {
      obstacle_ = reason.what();
    }
    is_made_ = true;
  }

  std::mutex mutex_;
  std::atomic<bool> is_made_;
  std::optional<Value> value_;
  std::string obstacle_;
};

}  // namespace cufft_bench::interpose
