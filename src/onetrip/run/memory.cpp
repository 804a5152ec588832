#include "onetrip/run/memory.hpp"

#include <map>

#include "onetrip/failure.hpp"

namespace onetrip {
namespace {

// The library's own, which keeps nothing that is unused. Null on a device that has no pools.
cudaMemPool_t current_pool() {
  static std::mutex mutex;
  static auto& pools = *new std::map<int, cudaMemPool_t>;
  int device = 0;
  check_cuda(cudaGetDevice(&device), "finding a CUDA device");
  const std::scoped_lock lock(mutex);
  if (const auto known = pools.find(device); known != pools.end()) return known->second;
  int has_pools = 0;
  check_cuda(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device), "reading the card's limits");
  cudaMemPool_t pool = nullptr;
  if (has_pools != 0) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device};
    check_cuda(cudaMemPoolCreate(&pool, &properties), "making a pool of memory");
    // Otherwise a new table might wait for the work that an old one is freed behind.
    int never = 0;
    check_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowInternalDependencies, &never),
               "making a pool of memory");
  }
  return pools[device] = pool;
}

}  // namespace

void FreeInOrder::operator()(void* memory) const {
  if (cudaFreeAsync(memory, stream) == cudaErrorNotSupported) cudaFree(memory);
}

DeviceMemory allocate(Word bytes, cudaStream_t stream, std::string_view purpose) {
  void* memory = nullptr;
  if (bytes > 0) {
    cudaMemPool_t pool = current_pool();
    check_cuda(pool != nullptr ? cudaMallocFromPoolAsync(&memory, bytes, pool, stream) : cudaMalloc(&memory, bytes),
               text_of("allocating ", bytes, " bytes for ", purpose));
  }
  return {memory, {stream}};
}

Tables::~Tables() {
  cudaStream_t stream = nullptr;
  if (tables_.empty() || cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) != cudaSuccess) return;
  bool ended = true;
  for (const LastUse& use : uses_) {
    if (cudaEventQuery(use.end.get()) == cudaSuccess) continue;
    ended = false;
    cudaStreamWaitEvent(stream, use.end.get());
  }
  std::ranges::for_each(tables_, FreeInOrder{stream});
  // A pool gives memory back only when something is waited for.
  if (ended) cudaStreamSynchronize(stream);
  cudaStreamDestroy(stream);
}

void* Tables::add(Word bytes, cudaStream_t stream) {
  tables_.push_back(allocate(bytes, stream, "a table").release());
  bytes_ += bytes;
  return tables_.back();
}

void Tables::note_execution(cudaStream_t stream, CUcontext home) const {
  if (tables_.empty() || is_capturing(stream)) return;
  // A stream's handle may be reused, and the null stream's stands for many.
  unsigned long long id = 0;
  check_cuda(cudaStreamGetId(stream, &id), "identifying the stream");
  const std::scoped_lock lock(mutex_);
  auto use = std::ranges::find(uses_, id, &LastUse::stream_id);
  if (use == uses_.end()) {
    const ContextScope scope(home);
    const OutsideCapture outside;
    std::erase_if(uses_, [](const LastUse& old) { return cudaEventQuery(old.end.get()) == cudaSuccess; });
    use = uses_.insert(uses_.end(), {id, make_event(cudaEventDisableTiming)});
  }
  check_cuda(cudaEventRecord(use->end.get(), stream), "noting an execution");
}

}  // namespace onetrip
