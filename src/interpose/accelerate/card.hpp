// What the transforms of one context share.
#pragma once

#include "interpose/accelerate/compiler.hpp"
#include "interpose/accelerate/graphs.hpp"

namespace cufft_bench::interpose {

// Of the current context. It is never destroyed, since nothing says when that ends.
struct Card {
  Card() {
    std::array<char, 256> name{};
    driver().get_device_name(name.data(), name.size(), current_device());
    model = name.data();
  }

  static CUdevice current_device() {
    CUdevice device = 0;
    require(driver().get_device(&device) == CUDA_SUCCESS, "its context has failed");
    return device;
  }

  std::string model;
  Compiler compiler{current_device()};
  Pool pool;
  Graphs graphs;
};

}  // namespace cufft_bench::interpose
