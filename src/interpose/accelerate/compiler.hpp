// This process's fftlab_compile for one card. It is started by the first order, and ends when it has none.
#pragma once

#include <sys/types.h>

#include <mutex>
#include <string>

#include "interpose/compiler/order.hpp"
#include "onetrip/jit/cache.hpp"

namespace cufft_bench::interpose {

class Compiler {
 public:
  explicit Compiler(int device) : device_(device) {}

  // Of all the processes that share the cache, one at a time wins an order for a subject. The others find the kernels
  // there, or else order them later. It is impossible without a cache that can be written, or without the program.
  onetrip::Cache::Claim order(const std::string& subject, const onetrip_transform& transform);

  [[nodiscard]] static bool is_at_work_on(const std::string& subject);

 private:
  [[nodiscard]] int send(const Order& order) const;
  void start();

  int device_;
  std::mutex mutex_;
  int socket_ = -1;
  ino_t inode_ = 0;  // of the socket
};

}  // namespace cufft_bench::interpose
