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
  decltype(&cuModuleLoadData) load_module;
  decltype(&cuModuleUnload) unload_module;
  decltype(&cuModuleGetFunction) get_function;
  decltype(&cuFuncSetAttribute) set_attribute;
  decltype(&cuOccupancyMaxActiveClusters) count_clusters;
  decltype(&cuLaunchKernelEx) launch;
};

const Driver& driver();

// Older drivers cannot capture a launch that starts early.
bool driver_starts_early();

// The calling thread's, which it makes if there is none yet.
CUcontext current_context();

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

using DeviceMemory = std::unique_ptr<void, cudaError_t (*)(void*)>;
using OwnStream = std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)>;

DeviceMemory allocate(std::size_t bytes, std::string_view purpose);
// One that never waits for the null stream.
OwnStream make_stream();

Card current_card();

}  // namespace onetrip
