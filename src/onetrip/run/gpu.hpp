// The library's use of CUDA. It has its own copy of the runtime, so it never sees the application's pending error.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <memory>
#include <string>
#include <string_view>

#include "onetrip/planner/transform.hpp"

namespace onetrip {

// These throw a Failure that names `action`.
void check_cuda(cudaError_t status, std::string_view action);
void check_cuda(CUresult status, std::string_view action);

// The driver's functions, found at run time so that the library loads without a driver.
struct Driver {
  decltype(&cuGetErrorString) get_error_string;
  decltype(&cuCtxGetCurrent) get_context;
  decltype(&cuCtxPushCurrent) push_context;
  decltype(&cuCtxPopCurrent) pop_context;
  decltype(&cuCtxGetDevice) get_device;
  decltype(&cuDevicePrimaryCtxRetain) retain_primary_context;
  decltype(&cuStreamGetCtx) get_stream_context;
  CUresult (*get_green_context)(CUstream, void**);  // null before CUDA 12.4
  decltype(&cuLibraryLoadData) load_library;
  decltype(&cuLibraryUnload) unload_library;
  decltype(&cuLibraryGetKernel) get_kernel;
  decltype(&cuKernelGetFunction) get_function;
  decltype(&cuKernelGetAttribute) get_attribute;
  decltype(&cuKernelSetAttribute) set_attribute;
  decltype(&cuOccupancyMaxActiveClusters) count_clusters;
  decltype(&cuLaunchKernelEx) launch;
  decltype(&cuPointerGetAttribute) get_pointer_attribute;
};

const Driver& driver();

// Where a plan keeps what it owns: the calling thread's context, or the device's own if that is a green one, which is
// only a part of the device and may end before the plan does.
struct Home {
  static Home current();

  // Whether the calling thread's context is on this device, so that the null stream means that context's.
  [[nodiscard]] bool is_on_current_device() const;

  CUcontext context = nullptr;
  CUdevice device = 0;
};

class ContextScope {
 public:
  explicit ContextScope(CUcontext context);
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope();

 private:
  const Driver& driver_;
};

// Lets this thread allocate and wait while a graph is being captured.
class OutsideCapture {
 public:
  OutsideCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  OutsideCapture(const OutsideCapture&) = delete;
  OutsideCapture& operator=(const OutsideCapture&) = delete;
  ~OutsideCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

bool is_capturing(cudaStream_t stream);

// Whether a kernel on the current device could use that address.
bool is_on_card(const void* address);

using OwnStream = std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)>;
using Event = std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>;

// One that never waits for the null stream.
OwnStream make_stream();
Event make_event(unsigned flags);

Card current_card();

}  // namespace onetrip
