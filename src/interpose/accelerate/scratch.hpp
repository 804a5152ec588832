// Memory of our own on the card, taken and given back in the order of a stream.
#pragma once

#include <algorithm>
#include <bit>
#include <limits>

#include "interpose/accelerate/declined.hpp"
#include "interpose/driver.hpp"

namespace cufft_bench::interpose {

inline constexpr const char* no_memory = "the card has no memory to spare for onetrip";
inline constexpr const char* failed_stream = "its stream has failed";

// Throws Postponed unless as much again, or a sixteenth of the card, would stay free for the program.
inline void require_room(std::size_t bytes) {
  std::size_t free = 0;
  std::size_t total = 0;
  driver().get_free_memory(&free, &total);
  postpone_unless(bytes + std::min(bytes, total / 16) <= free, no_memory);
}

// On the current device. It keeps what it is given back until it is trimmed, or ends.
class Pool {
 public:
  Pool() {
    CUmemPoolProps properties{};
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    if (driver_.get_device(&properties.location.id) != CUDA_SUCCESS ||
        driver_.create_pool(&pool_, &properties) != CUDA_SUCCESS) {
      return;
    }
    // Or every synchronisation would hand the memory back, and the next call would map it again.
    cuuint64_t kept_bytes = std::numeric_limits<cuuint64_t>::max();
    driver_.set_pool_attribute(pool_, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept_bytes);
  }
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() {
    if (pool_ != nullptr) driver_.destroy_pool(pool_);
  }

  // Null where the card has no pools.
  [[nodiscard]] CUmemoryPool get() const { return pool_; }

 private:
  const Driver& driver_ = driver();
  CUmemoryPool pool_ = nullptr;
};

// Throws Postponed where there is no memory.
class Scratch {
 public:
  Scratch(std::size_t bytes, const Pool& pool, CUstream stream) : stream_(stream) {
    if (bytes == 0) return;
    postpone_unless(pool.get() != nullptr && driver_.allocate(&address_, bytes, pool.get(), stream) == CUDA_SUCCESS,
                    no_memory);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    if (address_ != 0) driver_.free(address_, stream_);
  }

  [[nodiscard]] void* get() const { return std::bit_cast<void*>(address_); }

 private:
  const Driver& driver_ = driver();
  CUdeviceptr address_ = 0;
  CUstream stream_;
};

// A stream or an event, in the context of `stream`, which may be a green one. Throws Declined.
template <class Handle>
Handle created_beside(CUstream stream, CUresult (*create)(Handle*, unsigned), unsigned flags) {
  Handle handle = nullptr;
  CUcontext context = nullptr;
  if (driver().get_stream_context(stream, &context) == CUDA_SUCCESS && driver().push_context(context) == CUDA_SUCCESS) {
    create(&handle, flags);
    driver().pop_context(&context);
  }
  require(handle != nullptr, failed_stream);
  return handle;
}

// A stream of our own, in the context of one of the program's. It is neither captured nor held with that.
class SiblingStream {
 public:
  explicit SiblingStream(CUstream other)
      : stream_(created_beside(other, driver().create_stream, CU_STREAM_NON_BLOCKING)) {}
  SiblingStream(const SiblingStream&) = delete;
  SiblingStream& operator=(const SiblingStream&) = delete;
  // It waits, so that what was freed in it can be handed back.
  ~SiblingStream() {
    driver_.synchronize(stream_);
    driver_.destroy_stream(stream_);
  }

  [[nodiscard]] CUstream get() const { return stream_; }

 private:
  const Driver& driver_ = driver();
  CUstream stream_;
};

inline bool copy(void* to, const void* from, std::size_t bytes, CUstream stream) {
  return driver().copy(std::bit_cast<CUdeviceptr>(to), std::bit_cast<CUdeviceptr>(from), bytes, stream) == CUDA_SUCCESS;
}

}  // namespace cufft_bench::interpose
