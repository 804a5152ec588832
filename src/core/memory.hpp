// An allocation on the host or a GPU, and the host's allocator.
#pragma once

#include <cstddef>
#include <memory>

namespace cufft_bench {

using Memory = std::unique_ptr<void, void (*)(void*)>;

// What cudaMalloc promises. Vector loads and FFTW's plans rely on it.
inline constexpr std::size_t buffer_alignment = 256;

inline Memory no_memory() { return {nullptr, nullptr}; }

// Throws OutOfMemory, where Linux would grant the request and later kill the process.
Memory allocate_host(std::size_t bytes);

// One device's memory, through one API.
struct MemorySpace {
  Memory (*allocate)(std::size_t bytes);
  // To or from the host. It follows all earlier work, and waits.
  void (*transfer)(void* to, const void* from, std::size_t bytes);

  [[nodiscard]] Memory upload(const void* host, std::size_t bytes) const {
    Memory memory = allocate(bytes);
    transfer(memory.get(), host, bytes);
    return memory;
  }
};

}  // namespace cufft_bench
