// Finds what a hook stands between: the real cuFFT, and the module.
#pragma once

#include "interpose/calls.hpp"

namespace cufft_bench::interpose {

// The function that `caller` would have reached without us, for as long as this thread is in the call.
class RealFunction {
 public:
  // `name` must be a literal, since its address is a key.
  RealFunction(const char* name, const void* caller);
  RealFunction(const RealFunction&) = delete;
  RealFunction& operator=(const RealFunction&) = delete;
  ~RealFunction();

  // Null where no loaded library has it.
  [[nodiscard]] void* address() const { return address_; }
  // The same for all functions that share their plans.
  [[nodiscard]] const void* library() const { return library_; }
  [[nodiscard]] bool is_nested() const { return outer_ != nullptr; }

  // Whether the thread is inside that function already, by way of a hook.
  static bool is_running(const void* address);

 private:
  const RealFunction* outer_;
  void* address_ = nullptr;
  const void* library_ = nullptr;
};

// Loads the module at the first call. If that fails, it says why once and returns null.
Listener* listener();

}  // namespace cufft_bench::interpose
