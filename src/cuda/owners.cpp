#include "cuda/owners.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "core/parse.hpp"
#include "cuda/card.hpp"
#include "cuda/check.hpp"

namespace cufft_bench::cuda {

Stream make_stream() {
  cudaStream_t stream = nullptr;
  CUDA_CHECK(cudaStreamCreate(&stream));
  return Stream(stream);
}

Event make_event() {
  cudaEvent_t event = nullptr;
  CUDA_CHECK(cudaEventCreate(&event));
  return Event(event);
}

Graph capture_graph(cudaStream_t stream, const std::function<void()>& enqueue) {
  using Recording = Owner<cudaGraph_t, cudaGraphDestroy>;
  cudaGraph_t recorded = nullptr;
  CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  try {
    enqueue();
  } catch (...) {
    // A stream left capturing would fail every later case.
    cudaStreamEndCapture(stream, &recorded);
    const Recording discarded(recorded);
    cudaGetLastError();
    throw;
  }
  CUDA_CHECK(cudaStreamEndCapture(stream, &recorded));
  const Recording recording(recorded);
  cudaGraphExec_t graph = nullptr;
  CUDA_CHECK(cudaGraphInstantiateWithFlags(&graph, recorded, 0));
  return Graph(graph);
}

Memory allocate(std::size_t bytes) {
  if (bytes == 0) return no_memory();
  void* data = nullptr;
  try {
    CUDA_CHECK(cudaMalloc(&data, bytes));
  } catch (const OutOfMemory&) {
    throw OutOfMemory(fmt::format("cannot allocate {} on the card, which has {} free", format_bytes(bytes),
                                  format_bytes(free_bytes())));
  }
  return {data, [](void* block) { cudaFree(block); }};
}

Memory allocate_pitched(std::size_t row_bytes, std::size_t rows, std::size_t& pitch) {
  void* data = nullptr;
  CUDA_CHECK(cudaMallocPitch(&data, &pitch, row_bytes, rows));
  return {data, [](void* block) { cudaFree(block); }};
}

Memory allocate_mapped(std::size_t bytes) {
  void* data = nullptr;
  CUDA_CHECK(cudaHostAlloc(&data, bytes, cudaHostAllocMapped));
  return {data, [](void* block) { cudaFreeHost(block); }};
}

}  // namespace cufft_bench::cuda
