#include "onetrip/run/gpu.hpp"

#include <dlfcn.h>

#include <map>
#include <mutex>

#include "onetrip/failure.hpp"
#include "onetrip/run/mismatch.hpp"

namespace onetrip {

void check_cuda(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw Failure(status == cudaErrorMemoryAllocation ? ONETRIP_OUT_OF_MEMORY : ONETRIP_CUDA_ERROR, action,
                " failed: ", cause_of(status));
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
      if (function == nullptr) throw Failure(ONETRIP_CUDA_ERROR, "finding ", name, " failed: ", fault_of_driver());
    };
    Driver found{};
    find(found.get_error_string, "cuGetErrorString");
    find(found.get_context, "cuCtxGetCurrent");
    find(found.push_context, "cuCtxPushCurrent_v2");
    find(found.pop_context, "cuCtxPopCurrent_v2");
    find(found.get_device, "cuCtxGetDevice");
    find(found.retain_primary_context, "cuDevicePrimaryCtxRetain");
    find(found.get_stream_context, "cuStreamGetCtx");
    find(found.load_library, "cuLibraryLoadData");
    find(found.unload_library, "cuLibraryUnload");
    find(found.get_kernel, "cuLibraryGetKernel");
    find(found.get_function, "cuKernelGetFunction");
    find(found.get_attribute, "cuKernelGetAttribute");
    find(found.set_attribute, "cuKernelSetAttribute");
    find(found.count_clusters, "cuOccupancyMaxActiveClusters");
    find(found.launch, "cuLaunchKernelEx");
    find(found.get_pointer_attribute, "cuPointerGetAttribute");
    found.get_green_context =
        reinterpret_cast<decltype(found.get_green_context)>(dlsym(library, "cuStreamGetGreenCtx"));
    return found;
  }();
  return functions;
}

Home Home::current() {
  int ordinal = 0;
  check_cuda(cudaGetDevice(&ordinal), "finding a CUDA device");
  Home home;
  // compute-sanitizer counts a question without a context as the program's error.
  check_cuda(driver().get_context(&home.context), "finding the CUDA context");
  if (home.context == nullptr || driver().get_device(&home.device) != CUDA_SUCCESS) {
    check_cuda(cudaSetDevice(ordinal), "starting the CUDA device");
    check_cuda(driver().get_device(&home.device), "finding a CUDA device");
  }
  void* green = nullptr;
  // Asking the null stream would spoil a capture on a stream that waits for it.
  const OutsideCapture outside;
  if (driver().get_green_context != nullptr) driver().get_green_context(make_stream().get(), &green);
  check_cuda(green != nullptr ? driver().retain_primary_context(&home.context, home.device)
                              : driver().get_context(&home.context),
             "finding the CUDA context");
  return home;
}

bool Home::is_on_current_device() const {
  CUdevice current = 0;
  return driver().get_device(&current) == CUDA_SUCCESS && current == device;
}

ContextScope::ContextScope(CUcontext context) : driver_(driver()) {
  check_cuda(driver_.push_context(context), "entering the plan's CUDA context");
}

ContextScope::~ContextScope() {
  CUcontext left = nullptr;
  driver_.pop_context(&left);
}

bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check_cuda(cudaStreamIsCapturing(stream, &status), "asking whether the stream is captured");
  return status != cudaStreamCaptureStatusNone;
}

bool is_on_card(const void* address) {
  unsigned type = 0;
  if (driver().get_pointer_attribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, reinterpret_cast<CUdeviceptr>(address)) ==
      CUDA_SUCCESS)
    return true;
  int device = 0;
  int reads_host_memory = 0;
  check_cuda(cudaGetDevice(&device), "finding a CUDA device");
  check_cuda(cudaDeviceGetAttribute(&reads_host_memory, cudaDevAttrPageableMemoryAccess, device),
             "reading the card's limits");
  return reads_host_memory != 0;
}

Event make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreateWithFlags(&event, flags), "creating an event");
  return {event, cudaEventDestroy};
}

OwnStream make_stream() {
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return {stream, cudaStreamDestroy};
}

namespace {

Card card_of(int device) {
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

}  // namespace

Card current_card() {
  int device = 0;
  check_cuda(cudaGetDevice(&device), "finding a CUDA device");
  // Reading the clocks takes a millisecond, and longer while other processes do.
  static std::mutex mutex;
  static auto& cards = *new std::map<int, Card>;
  const std::scoped_lock lock(mutex);
  const auto known = cards.find(device);
  return known != cards.end() ? known->second : cards.emplace(device, card_of(device)).first->second;
}

}  // namespace onetrip
