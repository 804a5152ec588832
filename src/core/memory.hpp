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

}  // namespace cufft_bench
