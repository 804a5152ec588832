// What the transforms of one context share.
#pragma once

#include "interpose/accelerate/compiler.hpp"
#include "interpose/accelerate/graphs.hpp"
#include "interpose/gate.hpp"

namespace cufft_bench::interpose {

// Of the current context. It is never destroyed, since nothing says when that ends.
class Card {
 public:
  Card() {
    std::array<char, 256> name{};
    driver().get_device_name(name.data(), name.size(), current_device());
    model = name.data();
  }

  // Throws Postponed.
  ClosedGate::Counts& gates() {
    const std::scoped_lock lock(mutex_);
    if (gates_ == nullptr) gates_ = ClosedGate::allocate_counts();
    postpone_unless(gates_ != nullptr, no_memory);
    return *gates_;
  }

  std::string model;
  Compiler compiler{current_device()};
  Pool pool;
  Graphs graphs;

 private:
  static CUdevice current_device() {
    CUdevice device = 0;
    require(driver().get_device(&device) == CUDA_SUCCESS, "its context has failed");
    return device;
  }

  std::mutex mutex_;
  ClosedGate::Counts* gates_ = nullptr;
};

}  // namespace cufft_bench::interpose
