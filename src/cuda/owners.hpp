// Move-only owners of CUDA resources.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <type_traits>

#include "core/memory.hpp"

namespace cufft_bench::cuda {

template <auto Destroy>
struct Destroyer {
  template <class Handle>
  void operator()(Handle handle) const {
    Destroy(handle);
  }
};

template <class Handle, auto Destroy>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

using Stream = Owner<cudaStream_t, cudaStreamDestroy>;
using Event = Owner<cudaEvent_t, cudaEventDestroy>;
using Graph = Owner<cudaGraphExec_t, cudaGraphExecDestroy>;

Stream make_stream();
Event make_event();

// A launchable graph of whatever `enqueue` puts on `stream`.
Graph capture_graph(cudaStream_t stream, const std::function<void()>& enqueue);

// Device memory; none for 0 bytes. Throws OutOfMemory with the sizes.
Memory allocate(std::size_t bytes);

// `rows` of `row_bytes` that start `pitch` apart.
Memory allocate_pitched(std::size_t row_bytes, std::size_t rows, std::size_t& pitch);

// Pinned host memory, which kernels can read and write.
Memory allocate_mapped(std::size_t bytes);

}  // namespace cufft_bench::cuda
