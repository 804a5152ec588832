// The card's memory, taken and given back in the order of a stream, so that neither waits for the device.
#pragma once

#include <mutex>
#include <vector>

#include "onetrip/run/gpu.hpp"

namespace onetrip {

struct FreeInOrder {
  cudaStream_t stream = nullptr;
  void operator()(void* memory) const;
};

// It is freed behind the work on its stream, which must outlive it.
using DeviceMemory = std::unique_ptr<void, FreeInOrder>;

DeviceMemory allocate(Word bytes, cudaStream_t stream, std::string_view purpose);

// What a plan owns on the card. It is freed behind every execution that was noted.
class Tables {
 public:
  Tables() = default;
  Tables(const Tables&) = delete;
  Tables& operator=(const Tables&) = delete;
  ~Tables();

  [[nodiscard]] Word bytes() const { return bytes_; }

  void* add(Word bytes, cudaStream_t stream);
  void note_execution(cudaStream_t stream, CUcontext home) const;

 private:
  struct LastUse {
    std::uint64_t stream_id;
    Event end;
  };

  std::vector<void*> tables_;
  Word bytes_ = 0;
  mutable std::mutex mutex_;
  mutable std::vector<LastUse> uses_;
};

}  // namespace onetrip
