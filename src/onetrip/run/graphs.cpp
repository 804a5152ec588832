#include "onetrip/run/graphs.hpp"

#include <mutex>
#include <set>

namespace onetrip {
namespace {

std::mutex mutex;

// Never destroyed, since a graph may end after that.
std::set<std::uint64_t>& living() {
  static auto& captures = *new std::set<std::uint64_t>;
  return captures;
}

void CUDART_CB forget(void* capture) {
  const std::scoped_lock lock(mutex);
  living().erase(reinterpret_cast<std::uint64_t>(capture));
}

}  // namespace

std::uint64_t watch_capture(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  unsigned long long id = 0;
  cudaGraph_t graph = nullptr;
  check_cuda(cudaStreamGetCaptureInfo(stream, &status, &id, &graph), "asking whether the stream is captured");
  if (status != cudaStreamCaptureStatusActive) return 0;
  const std::uint64_t capture = id + 1;
  {
    const std::scoped_lock lock(mutex);
    if (!living().insert(capture).second) return capture;
  }
  cudaUserObject_t watcher = nullptr;
  auto* tag = reinterpret_cast<void*>(capture);  // NOLINT(performance-no-int-to-ptr)
  check_cuda(cudaUserObjectCreate(&watcher, tag, forget, 1, cudaUserObjectNoDestructorSync), "watching a graph");
  check_cuda(cudaGraphRetainUserObject(graph, watcher, 1, cudaGraphUserObjectMove), "watching a graph");
  return capture;
}

bool graph_lives(std::uint64_t capture) {
  const std::scoped_lock lock(mutex);
  return living().contains(capture);
}

}  // namespace onetrip
