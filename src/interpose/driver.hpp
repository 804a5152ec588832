// The program's own CUDA driver. A second runtime would start contexts and keep errors of its own.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace cufft_bench::interpose {

class Driver {
  template <class Function>
  Function* find(const char* name) const {
    void* found = library_ != nullptr ? dlsym(library_, name) : nullptr;
    if (found == nullptr) throw std::runtime_error(std::string("there is no CUDA driver with ") + name);
    return reinterpret_cast<Function*>(found);
  }

  void* library_ = dlopen("libcuda.so.1", RTLD_LAZY);

 public:
// The symbol is spelled out, since cuda.h renames some to versions that an older driver lacks.
#define FUNCTION(member, declared, symbol) decltype(declared)* const member = find<decltype(declared)>(symbol)
  FUNCTION(get_context, cuCtxGetCurrent, "cuCtxGetCurrent");
  FUNCTION(get_context_id, cuCtxGetId, "cuCtxGetId");
  FUNCTION(push_context, cuCtxPushCurrent, "cuCtxPushCurrent_v2");
  FUNCTION(pop_context, cuCtxPopCurrent, "cuCtxPopCurrent_v2");
  FUNCTION(get_device, cuCtxGetDevice, "cuCtxGetDevice");
  FUNCTION(get_device_name, cuDeviceGetName, "cuDeviceGetName");
  FUNCTION(get_primary_state, cuDevicePrimaryCtxGetState, "cuDevicePrimaryCtxGetState");
  FUNCTION(retain_primary, cuDevicePrimaryCtxRetain, "cuDevicePrimaryCtxRetain");
  FUNCTION(release_primary, cuDevicePrimaryCtxRelease, "cuDevicePrimaryCtxRelease_v2");
  FUNCTION(exchange_capture_mode, cuThreadExchangeStreamCaptureMode, "cuThreadExchangeStreamCaptureMode");
  FUNCTION(get_stream_context, cuStreamGetCtx, "cuStreamGetCtx");
  FUNCTION(create_stream, cuStreamCreate, "cuStreamCreate");
  FUNCTION(destroy_stream, cuStreamDestroy, "cuStreamDestroy_v2");
  FUNCTION(synchronize, cuStreamSynchronize, "cuStreamSynchronize");
  FUNCTION(query_stream, cuStreamQuery, "cuStreamQuery");
  FUNCTION(wait_for_value, cuStreamWaitValue32, "cuStreamWaitValue32_v2");
  FUNCTION(allocate_pinned, cuMemHostAlloc, "cuMemHostAlloc");
  FUNCTION(create_event, cuEventCreate, "cuEventCreate");
  FUNCTION(destroy_event, cuEventDestroy, "cuEventDestroy_v2");
  FUNCTION(record_event, cuEventRecord, "cuEventRecord");
  FUNCTION(query_event, cuEventQuery, "cuEventQuery");
  FUNCTION(get_elapsed_time, cuEventElapsedTime, "cuEventElapsedTime");
  FUNCTION(get_free_memory, cuMemGetInfo, "cuMemGetInfo_v2");
  FUNCTION(create_pool, cuMemPoolCreate, "cuMemPoolCreate");
  FUNCTION(destroy_pool, cuMemPoolDestroy, "cuMemPoolDestroy");
  FUNCTION(trim_pool, cuMemPoolTrimTo, "cuMemPoolTrimTo");
  FUNCTION(set_pool_attribute, cuMemPoolSetAttribute, "cuMemPoolSetAttribute");
  FUNCTION(allocate, cuMemAllocFromPoolAsync, "cuMemAllocFromPoolAsync");
  FUNCTION(free, cuMemFreeAsync, "cuMemFreeAsync");
  FUNCTION(copy, cuMemcpyAsync, "cuMemcpyAsync");
  FUNCTION(load_library, cuLibraryLoadData, "cuLibraryLoadData");
  FUNCTION(get_kernel, cuLibraryGetKernel, "cuLibraryGetKernel");
  FUNCTION(launch, cuLaunchKernel, "cuLaunchKernel");
#undef FUNCTION
  // The first form, which cuda.h no longer declares.
  using GetCapture = CUresult(CUstream, CUstreamCaptureStatus*, cuuint64_t* id);
  GetCapture* const get_capture = find<GetCapture>("cuStreamGetCaptureInfo");

  // A driver that lacks the function has no green contexts.
  [[nodiscard]] bool is_green(CUstream stream) const {
    const auto get = reinterpret_cast<CUresult (*)(CUstream, void**)>(dlsym(library_, "cuStreamGetGreenCtx"));
    void* green = nullptr;
    return get != nullptr && (get(stream, &green) != CUDA_SUCCESS || green != nullptr);
  }

  // Unlike its address, a context's id does not come back after cudaDeviceReset. It is 0 where there is none.
  [[nodiscard]] std::uint64_t id_of(CUcontext context) const {
    unsigned long long id = 0;
    return context != nullptr && get_context_id(context, &id) == CUDA_SUCCESS ? id + 1 : 0;
  }

  [[nodiscard]] std::uint64_t current_context_id() const {
    CUcontext context = nullptr;
    return get_context(&context) == CUDA_SUCCESS ? id_of(context) : 0;
  }

  [[nodiscard]] std::uint64_t context_id_of(CUstream stream) const {
    CUcontext context = nullptr;
    return get_stream_context(stream, &context) == CUDA_SUCCESS ? id_of(context) : 0;
  }

  // Null unless the program has started it.
  [[nodiscard]] CUcontext primary_context(CUdevice device) const {
    unsigned flags = 0;
    int active = 0;
    CUcontext context = nullptr;
    get_primary_state(device, &flags, &active);
    if (active != 0 && retain_primary(&context, device) == CUDA_SUCCESS) release_primary(device);
    return context;
  }
};

// Throws std::runtime_error where there is none.
inline const Driver& driver() {
  static const Driver functions;
  return functions;
}

// cuFFT works on a thread that has no context, and leaves it so. There this enters the first card's, if `wanted` is
// its id or 0.
class CallContext {
 public:
  explicit CallContext(std::uint64_t wanted) {
    if (id_ != 0) return;
    const CUcontext primary = driver_.primary_context(0);
    const std::uint64_t id = driver_.id_of(primary);
    entered_ = id != 0 && (wanted == 0 || wanted == id) && driver_.push_context(primary) == CUDA_SUCCESS;
    if (entered_) id_ = id;
  }
  CallContext(const CallContext&) = delete;
  CallContext& operator=(const CallContext&) = delete;
  ~CallContext() {
    if (CUcontext left = nullptr; entered_) driver_.pop_context(&left);
  }

  [[nodiscard]] std::uint64_t id() const { return id_; }

 private:
  const Driver& driver_ = driver();
  std::uint64_t id_ = driver_.current_context_id();
  bool entered_ = false;
};

// While it lives, this thread's queries and allocations cannot spoil a capture on another stream.
class RelaxedCapture {
 public:
  RelaxedCapture() { driver().exchange_capture_mode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { driver_.exchange_capture_mode(&mode_); }

 private:
  const Driver& driver_ = driver();
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

}  // namespace cufft_bench::interpose
