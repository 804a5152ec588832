// A buffer with random bytes before and after it, which show whether anything wrote there.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/backend.hpp"
#include "core/memory.hpp"

namespace cufft_bench {

class GuardedBuffer {
 public:
  // Buffers with different seeds have different guards, so that a copy from one guard to another shows.
  GuardedBuffer(DeviceKind device, std::size_t bytes, std::size_t least_guard_bytes, unsigned seed);

  [[nodiscard]] void* data() const { return static_cast<std::byte*>(memory_.get()) + guard_bytes_; }
  [[nodiscard]] std::vector<std::byte> contents() const;

  // Fills the buffer with random bytes.
  void scramble();

  // Where the guards have changed, as in "up to 8 bytes past the end".
  [[nodiscard]] std::optional<std::string> damage() const;

 private:
  [[nodiscard]] std::vector<std::byte> download(std::size_t offset, std::size_t bytes) const;

  MemorySpace space_;
  std::size_t bytes_;
  std::size_t guard_bytes_;
  std::vector<std::byte> noise_;  // for the buffer and both guards
  Memory memory_ = no_memory();
};

}  // namespace cufft_bench
