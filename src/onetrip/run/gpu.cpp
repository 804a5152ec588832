#include "onetrip/run/gpu.hpp"

#include <dlfcn.h>

#include "onetrip/failure.hpp"

namespace onetrip {

void check_cuda(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw Failure(status == cudaErrorMemoryAllocation ? ONETRIP_OUT_OF_MEMORY : ONETRIP_CUDA_ERROR, action,
                " failed: ", cudaGetErrorString(status));
}

void check_cuda(CUresult status, std::string_view action) {
  if (status == CUDA_SUCCESS) return;
  const char* cause = nullptr;
  driver().get_error_string(status, &cause);
  throw Failure(status == CUDA_ERROR_OUT_OF_MEMORY ? ONETRIP_OUT_OF_MEMORY : ONETRIP_CUDA_ERROR, action,
                " failed: ", cause != nullptr ? cause : "unknown error");
}

const Driver& driver() {
  static const Driver functions = [] {
    void* library = dlopen("libcuda.so.1", RTLD_LAZY);
    const auto find = [&]<class Function>(Function& function, const char* name) {
      function = reinterpret_cast<Function>(library != nullptr ? dlsym(library, name) : nullptr);
      if (function == nullptr) throw Failure(ONETRIP_CUDA_ERROR, "there is no CUDA driver with ", name);
    };
    Driver found{};
    find(found.get_error_string, "cuGetErrorString");
    find(found.get_context, "cuCtxGetCurrent");
    find(found.push_context, "cuCtxPushCurrent_v2");
    find(found.pop_context, "cuCtxPopCurrent_v2");
    find(found.load_module, "cuModuleLoadData");
    find(found.unload_module, "cuModuleUnload");
    find(found.get_function, "cuModuleGetFunction");
    find(found.set_attribute, "cuFuncSetAttribute");
    find(found.count_clusters, "cuOccupancyMaxActiveClusters");
    find(found.launch, "cuLaunchKernelEx");
    return found;
  }();
  return functions;
}

bool driver_starts_early() {
  int version = 0;
  check_cuda(cudaDriverGetVersion(&version), "reading the driver's version");
  return version >= 12030;
}

CUcontext current_context() {
  int device = 0;
  check_cuda(cudaGetDevice(&device), "finding a CUDA device");
  CUcontext context = nullptr;
  check_cuda(driver().get_context(&context), "finding the CUDA context");
  if (context != nullptr) return context;
  check_cuda(cudaSetDevice(device), "starting the CUDA device");
  check_cuda(driver().get_context(&context), "finding the CUDA context");
  return context;
}

ContextScope::ContextScope(CUcontext context) : driver_(driver()) {
  check_cuda(driver_.push_context(context), "entering the plan's CUDA context");
}

ContextScope::~ContextScope() {
  CUcontext left = nullptr;
  driver_.pop_context(&left);
}

DeviceMemory allocate(std::size_t bytes, std::string_view purpose) {
  void* memory = nullptr;
  if (bytes > 0) check_cuda(cudaMalloc(&memory, bytes), text_of("allocating ", bytes, " bytes for ", purpose));
  return {memory, cudaFree};
}

OwnStream make_stream() {
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return {stream, cudaStreamDestroy};
}

Card current_card() {
  int device = 0;
  check_cuda(cudaGetDevice(&device), "finding a CUDA device");
  const auto limit = [&](cudaDeviceAttr which) -> Word {
    int value = 0;
    check_cuda(cudaDeviceGetAttribute(&value, which, device), "reading the card's limits");
    return value;
  };
  // Rates are rounded, so that cards of one model share their kernels.
  const auto hundreds = [](Word value) { return std::max<Word>((value + 50) / 100, 1) * 100; };
  return {.architecture = limit(cudaDevAttrComputeCapabilityMajor) * 10 + limit(cudaDevAttrComputeCapabilityMinor),
          .sm_count = limit(cudaDevAttrMultiProcessorCount),
          .l2_bytes = limit(cudaDevAttrL2CacheSize),
          .shared_bytes_per_block = limit(cudaDevAttrMaxSharedMemoryPerBlockOptin),
          .shared_bytes_per_sm = limit(cudaDevAttrMaxSharedMemoryPerMultiprocessor),
          .threads_per_sm = limit(cudaDevAttrMaxThreadsPerMultiProcessor),
          .has_clusters = limit(cudaDevAttrClusterLaunch),
          .megahertz = hundreds(limit(cudaDevAttrClockRate) / 1000),
          .gigabytes_per_second =
              hundreds(limit(cudaDevAttrMemoryClockRate) * limit(cudaDevAttrGlobalMemoryBusWidth) / 4'000'000),
          .singles_per_double = limit(cudaDevAttrSingleToDoublePrecisionPerfRatio)};
}

}  // namespace onetrip
