// cuFFT, the driver and onetrip, without a card. Memory is the host's. A transform takes 0.25 ms, or half that in
// onetrip, and stores one number, except that a C2R is computed where its plan comes from cufftMakePlanMany without
// embeddings.
#include <cuda.h>
#include <cufftXt.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <string_view>
#include <thread>

#include "interpose/accelerate/jobs.hpp"
#include "onetrip/onetrip.h"
#include "slow_c2r.hpp"

namespace {

constexpr std::size_t cufft_work_bytes = 1024;
constexpr std::uintptr_t capturing_stream = 0xca;
constexpr int refused_length = 13;

std::atomic<int> handles;
std::map<cufftHandle, SlowC2R> computed_plans;
thread_local double clock_milliseconds;
thread_local int pushed_contexts;
thread_local const std::atomic<cuuint32_t>* awaited_word;
thread_local cuuint32_t awaited_value;

double setting(const char* name, double otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::strtod(value, nullptr) : otherwise;
}

cufftResult plan(long long length, size_t* work) {
  if (work != nullptr) *work = cufft_work_bytes;
  return length == refused_length ? CUFFT_INVALID_SIZE : CUFFT_SUCCESS;
}

bool is_capturing(CUstream stream) { return reinterpret_cast<std::uintptr_t>(stream) == capturing_stream; }

bool is_held() { return awaited_word != nullptr && *awaited_word < awaited_value; }

// Transforms of one width share their kernels, in batches below 100 and in the rest. The file has a line for each time
// that they were compiled.
std::filesystem::path kernels_of(const onetrip_transform& transform) {
  const char* cache = std::getenv("ONETRIP_CACHE");
  return std::filesystem::path(cache != nullptr ? cache : "") /
         ("kernels-" + std::to_string(transform.axes[transform.rank - 1].length) +
          (transform.batch_axes[0].length < 100 ? "" : "-many"));
}

template <class Job>
bool run_if_named(std::string_view kernel, const void* job, std::int64_t threads) {
  if (kernel != Job::kernel) return false;
  for (std::int64_t thread = 0; thread < threads; ++thread) (*static_cast<const Job*>(job))(thread, threads);
  return true;
}

}  // namespace

struct onetrip_plan {  // NOLINT(readability-identifier-naming)
  SlowC2R c2r;
  bool is_final = true;
};

extern "C" {

// What the tests look at. `last_runner` is 'c' or 'o'.
char last_runner;
const void* last_stream;
const void* last_workspace;
int last_direction;
onetrip_transform last_transform;
std::atomic<int> live_allocations;
std::atomic<int> live_pools;
std::atomic<int> live_streams;
std::atomic<int> live_plans;
int pool_trims;
int computed_calls;
std::atomic<int> live_events;
int context_id = 1;
int streams_are_green;  // or with 2, of a whole context that the program has created
// What any plan was last given, and what cuFFT last ran with.
CUstream plan_stream;
const void* plan_work_area;
const void* cufft_work_area;
int calls_captured_on_cufft;

// What they set: how a call of cuFFT behaves on the host before its launch.
double host_milliseconds;
bool waits_for_stream;
// And whether onetrip fails from now on, before its first launch.
bool refuses_launches;
// The same for the card and its streams.
size_t free_bytes = size_t{1} << 30;
bool stream_is_busy;
bool graph_lives = true;
int capture_id = 1;
// So many of onetrip's next calls are slow on the host.
int disturbed_calls;

cufftResult cufftCreate(cufftHandle* handle) {
  *handle = ++handles;
  return CUFFT_SUCCESS;
}
cufftResult cufftDestroy(cufftHandle) { return CUFFT_SUCCESS; }
cufftResult cufftMakePlan1d(cufftHandle, int nx, cufftType, int, size_t* work) { return plan(nx, work); }
cufftResult cufftMakePlan2d(cufftHandle, int nx, int, cufftType, size_t* work) { return plan(nx, work); }
cufftResult cufftMakePlan3d(cufftHandle, int nx, int, int, cufftType, size_t* work) { return plan(nx, work); }
cufftResult cufftMakePlanMany(cufftHandle handle, int rank, int* n, int* embedding, int, int, int*, int, int,
                              cufftType type, int batch, size_t* work) {
  // As in cuFFT, the batch decides.
  const EdgeRule rule = batch == 3 ? EdgeRule::packed : batch == 5 ? EdgeRule::unheard_of : EdgeRule::ignored;
  if (type == CUFFT_C2R && embedding == nullptr)
    computed_plans[handle] = {batch, rank > 1 ? n[0] : 1, n[rank - 1], rule};
  return plan(*n, work);
}
cufftResult cufftMakePlanMany64(cufftHandle, int, long long* n, long long*, long long, long long, long long*, long long,
                                long long, cufftType, long long, size_t* work) {
  return plan(*n, work);
}
cufftResult cufftXtMakePlanMany(cufftHandle, int, long long* n, long long*, long long, long long, cudaDataType,
                                long long*, long long, long long, cudaDataType, long long, size_t* work, cudaDataType) {
  return plan(*n, work);
}
cufftResult cufftXtMakePlanGuru64(cufftHandle, int, long long* axes, int, long long*, int, int, int, size_t* work,
                                  int) {
  return plan(*axes, work);
}
// This one calls other exports, which must not count twice.
cufftResult cufftPlan1d(cufftHandle* handle, int nx, cufftType type, int batch) {
  cufftCreate(handle);
  return cufftMakePlan1d(*handle, nx, type, batch, nullptr);
}
cufftResult cufftPlan2d(cufftHandle* handle, int, int, cufftType) { return cufftCreate(handle); }
cufftResult cufftPlan3d(cufftHandle* handle, int, int, int, cufftType) { return cufftCreate(handle); }
cufftResult cufftPlanMany(cufftHandle* handle, int, int*, int*, int, int, int*, int, int, cufftType, int) {
  return cufftCreate(handle);
}
cufftResult cufftSetStream(cufftHandle, cudaStream_t stream) { return plan_stream = stream, CUFFT_SUCCESS; }
cufftResult cufftSetWorkArea(cufftHandle, void* area) { return plan_work_area = area, CUFFT_SUCCESS; }
cufftResult cufftSetAutoAllocation(cufftHandle, int) { return CUFFT_SUCCESS; }
cufftResult cufftXtSetGPUs(cufftHandle, int, int*) { return CUFFT_SUCCESS; }
cufftResult cufftMpAttachComm(cufftHandle, int, void*) { return CUFFT_SUCCESS; }
cufftResult cufftXtSetDistribution(cufftHandle, int, void*, void*, void*, void*, void*, void*) { return CUFFT_SUCCESS; }
cufftResult cufftXtSetSubformatDefault(cufftHandle, int, int) { return CUFFT_SUCCESS; }
// Under another name here, since only the newer toolkits declare it.
cufftResult set_property(cufftHandle handle, int, long long) asm("cufftSetPlanPropertyInt64");
cufftResult set_property(cufftHandle handle, int, long long) {
  computed_plans[handle].rule = EdgeRule::packed;
  return CUFFT_SUCCESS;
}
cufftResult cufftGetVersion(int* version) {
  return *version = static_cast<int>(setting("STAND_IN_VERSION", 1)), CUFFT_SUCCESS;
}
cufftResult cufftXtSetCallback(cufftHandle, void**, cufftXtCallbackType, void**) { return CUFFT_SUCCESS; }
cufftResult cufftXtClearCallback(cufftHandle, cufftXtCallbackType) { return CUFFT_SUCCESS; }
cufftResult cufftXtExecDescriptor(cufftHandle, cudaLibXtDesc*, cudaLibXtDesc*, int) { return CUFFT_SUCCESS; }

cufftResult cufftXtExec(cufftHandle handle, void* input, void* output, int) {
  last_runner = 'c';
  cufft_work_area = plan_work_area;
  if (is_capturing(plan_stream)) ++calls_captured_on_cufft;
  if (handle < 1 || handle > handles) return CUFFT_INVALID_PLAN;
  if (reinterpret_cast<std::uintptr_t>(output) % 8 != 0) return CUFFT_INVALID_VALUE;
  if (const auto computed = computed_plans.find(handle); computed != computed_plans.end()) {
    ++computed_calls;
    computed->second.run(input, output);
    if (computed->second.height > 1 && input != output) *static_cast<float*>(input) = 0;
  } else {
    *static_cast<float*>(output) = 1;
  }
  while (waits_for_stream && is_held()) std::this_thread::yield();
  clock_milliseconds += 0.25 + (is_held() ? 0 : host_milliseconds);
  return CUFFT_SUCCESS;
}
cufftResult cufftExecC2C(cufftHandle h, cufftComplex* in, cufftComplex* out, int) { return cufftXtExec(h, in, out, 0); }
cufftResult cufftExecR2C(cufftHandle h, float* in, cufftComplex* out) { return cufftXtExec(h, in, out, 0); }
cufftResult cufftExecC2R(cufftHandle h, cufftComplex* in, float* out) { return cufftXtExec(h, in, out, 0); }
cufftResult cufftExecZ2Z(cufftHandle h, double2* in, double2* out, int) { return cufftXtExec(h, in, out, 0); }
cufftResult cufftExecD2Z(cufftHandle h, double* in, double2* out) { return cufftXtExec(h, in, out, 0); }
cufftResult cufftExecZ2D(cufftHandle h, double2* in, double* out) { return cufftXtExec(h, in, out, 0); }

onetrip_status onetrip_plan_transform(const onetrip_transform* transform, onetrip_plan** made) {
  last_transform = *transform;
  if (const double status = setting("STAND_IN_PLAN_STATUS", 0); status != 0) return static_cast<onetrip_status>(status);
  ++live_plans;
  *made = new onetrip_plan;
  if (transform->kind == ONETRIP_C2R) {
    (*made)->c2r = {transform->batch_axes[0].length, transform->rank > 1 ? transform->axes[0].length : 1,
                    transform->axes[transform->rank - 1].length};
  }
  std::error_code ignored;
  (*made)->is_final = (transform->flags & ONETRIP_AT_ONCE) != 0 ? exists(kernels_of(*transform), ignored)
                                                                : setting("STAND_IN_NVRTC", 1) != 0;
  return ONETRIP_SUCCESS;
}
onetrip_status onetrip_plan_faster(const onetrip_plan* plan, int, onetrip_plan** faster) {
  if (setting("STAND_IN_NVRTC", 1) == 0) return ONETRIP_UNSUPPORTED;
  ++live_plans;
  return *faster = new onetrip_plan{plan->c2r}, ONETRIP_SUCCESS;
}
// It lasts for as long as the cache has a file named `hold`.
onetrip_status onetrip_precompile(const onetrip_transform* transform, size_t, const onetrip_transform*, size_t,
                                  const char*) {
  if (setting("STAND_IN_NVRTC", 1) == 0) return ONETRIP_UNSUPPORTED;
  const char* const card = std::getenv("CUDA_VISIBLE_DEVICES");
  const std::filesystem::path kernels = kernels_of(*transform);
  if (exists(kernels)) return ONETRIP_SUCCESS;
  for (int turn = 0; turn < 3000 && exists(kernels.parent_path() / "hold"); ++turn)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  std::ofstream(kernels, std::ios::app) << "for card " << (card != nullptr ? card : "unknown") << '\n';
  return ONETRIP_SUCCESS;
}
int onetrip_is_final(const onetrip_plan* plan) { return plan->is_final ? 1 : 0; }
void onetrip_destroy(onetrip_plan* plan) {
  --live_plans;
  delete plan;
}
onetrip_status onetrip_watch_capture(CUstream, uint64_t* capture) { return *capture = 1, ONETRIP_SUCCESS; }
int onetrip_graph_lives(uint64_t) { return graph_lives ? 1 : 0; }
const char* onetrip_version() { return "stand-in"; }
size_t onetrip_table_bytes(const onetrip_plan*) { return setting("STAND_IN_TABLES", 0); }
size_t onetrip_workspace_bytes(const onetrip_plan*) { return setting("STAND_IN_WORKSPACE", 0); }
const char* onetrip_last_error() { return "the stand-in refuses"; }
onetrip_status onetrip_execute(const onetrip_plan* plan, const void* input, void* output, onetrip_direction direction,
                               double, void* workspace, size_t, CUstream stream) {
  if (refuses_launches) return ONETRIP_CUDA_ERROR;
  last_runner = 'o';
  clock_milliseconds += setting("STAND_IN_MILLISECONDS", 0.125);
  std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(setting("STAND_IN_HOST_MILLISECONDS", 0)));
  if (disturbed_calls > 0) {
    --disturbed_calls;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  last_stream = stream;
  last_workspace = workspace;
  last_direction = direction;
  if (plan->c2r.batch > 0) {
    plan->c2r.run(input, output);
  } else {
    *static_cast<float*>(output) = static_cast<float>(setting("STAND_IN_RESULT", 1));
  }
  const auto status = static_cast<onetrip_status>(setting("STAND_IN_EXECUTE_STATUS", ONETRIP_SUCCESS));
  // The launches before the one that fails leave their mark.
  if (status == ONETRIP_CUDA_ERROR) static_cast<float*>(output)[1] = -1;
  return status;
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return *context = pushed_contexts > 0 ? reinterpret_cast<CUcontext>(&handles) : nullptr, CUDA_SUCCESS;
}
CUresult cuCtxPushCurrent(CUcontext) { return ++pushed_contexts, CUDA_SUCCESS; }
CUresult cuCtxPopCurrent(CUcontext*) { return --pushed_contexts, CUDA_SUCCESS; }
CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return *id = context == reinterpret_cast<CUcontext>(&streams_are_green) ? 100 : context_id, CUDA_SUCCESS;
}
CUresult cuCtxGetDevice(CUdevice* device) { return *device = 0, CUDA_SUCCESS; }
CUresult cuDeviceGetName(char* name, int size, CUdevice) {
  std::snprintf(name, size, "Stand-in %g", setting("STAND_IN_MODEL", 1));
  return CUDA_SUCCESS;
}
CUresult cuDevicePrimaryCtxGetState(CUdevice, unsigned*, int* active) { return *active = 1, CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) {
  return *context = reinterpret_cast<CUcontext>(&handles), CUDA_SUCCESS;
}
CUresult cuDevicePrimaryCtxRelease(CUdevice) { return CUDA_SUCCESS; }
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode*) { return CUDA_SUCCESS; }
CUresult cuStreamGetCtx(CUstream, CUcontext* context) {
  if (streams_are_green == 0) return cuCtxGetCurrent(context);
  return *context = reinterpret_cast<CUcontext>(&streams_are_green), CUDA_SUCCESS;
}
CUresult cuStreamCreate(CUstream* stream, unsigned) {
  return ++live_streams, *stream = reinterpret_cast<CUstream>(&handles), CUDA_SUCCESS;
}
CUresult cuStreamDestroy(CUstream) { return --live_streams, CUDA_SUCCESS; }
CUresult cuStreamSynchronize(CUstream stream) {
  if (is_capturing(stream)) std::abort();
  return is_held() ? CUDA_ERROR_LAUNCH_TIMEOUT : CUDA_SUCCESS;
}
CUresult cuStreamQuery(CUstream) { return stream_is_busy ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS; }
CUresult get_green_context(CUstream, void**) asm("cuStreamGetGreenCtx");
CUresult get_green_context(CUstream, void** green) {
  return *green = streams_are_green == 1 ? &handles : nullptr, CUDA_SUCCESS;
}
CUresult get_capture(CUstream, CUstreamCaptureStatus*, cuuint64_t*) asm("cuStreamGetCaptureInfo");
CUresult get_capture(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id) {
  *id = capture_id;
  *status = is_capturing(stream) ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
  return CUDA_SUCCESS;
}

// A kernel is its name.
CUresult cuLibraryLoadData(CUlibrary* library, const void*, CUjit_option*, void**, unsigned, CUlibraryOption*, void**,
                           unsigned) {
  return *library = reinterpret_cast<CUlibrary>(&handles), CUDA_SUCCESS;
}
CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary, const char* name) {
  return *kernel = reinterpret_cast<CUkernel>(const_cast<char*>(name)), CUDA_SUCCESS;
}
CUresult cuLaunchKernel(CUfunction kernel, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned, unsigned,
                        unsigned, CUstream, void** job, void**) {
  using namespace cufft_bench::interpose;
  const char* name = reinterpret_cast<const char*>(kernel);
  const bool ran = run_if_named<Fill>(name, *job, blocks * threads) ||
                   run_if_named<MixEdges>(name, *job, blocks * threads) ||
                   run_if_named<Compare>(name, *job, blocks * threads);
  return ran ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

struct CUevent_st {  // NOLINT(readability-identifier-naming)
  double milliseconds;
  int context;
};
CUresult cuEventCreate(CUevent* event, unsigned) {
  static CUevent_st events[4096];
  static std::atomic<std::size_t> made;
  ++live_events;
  *event = &events[made++ % std::size(events)];
  (*event)->context = context_id;
  return CUDA_SUCCESS;
}
CUresult cuEventDestroy(CUevent) { return --live_events, CUDA_SUCCESS; }
// The real driver crashes on an event that a reset has destroyed, and one in a graph would change the graph.
CUresult cuEventQuery(CUevent event) {
  if (event->context != context_id) std::abort();
  return CUDA_SUCCESS;
}
CUresult cuEventRecord(CUevent event, CUstream stream) {
  if (is_capturing(stream) || pushed_contexts == 0) std::abort();
  event->milliseconds = clock_milliseconds;
  return cuEventQuery(event);
}
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent stop) {
  return *milliseconds = static_cast<float>(stop->milliseconds - start->milliseconds), CUDA_SUCCESS;
}

// NOLINTBEGIN(performance-no-int-to-ptr)
CUresult cuStreamWaitValue32(CUstream, CUdeviceptr word, cuuint32_t value, unsigned) {
  awaited_word = reinterpret_cast<const std::atomic<cuuint32_t>*>(word);
  return awaited_value = value, CUDA_SUCCESS;
}
CUresult cuMemHostAlloc(void** memory, size_t bytes, unsigned) { return *memory = std::malloc(bytes), CUDA_SUCCESS; }
CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps*) {
  return ++live_pools, *pool = reinterpret_cast<CUmemoryPool>(&handles), CUDA_SUCCESS;
}
CUresult cuMemPoolDestroy(CUmemoryPool) { return --live_pools, CUDA_SUCCESS; }
CUresult cuMemGetInfo(size_t* free, size_t* total) {
  return *free = free_bytes, *total = size_t{1} << 30, CUDA_SUCCESS;
}
CUresult cuMemPoolTrimTo(CUmemoryPool, size_t) { return ++pool_trims, CUDA_SUCCESS; }
CUresult cuMemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute, void*) { return CUDA_SUCCESS; }
CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  if (bytes > free_bytes) return CUDA_ERROR_OUT_OF_MEMORY;
  ++live_allocations;
  return *address = reinterpret_cast<CUdeviceptr>(std::calloc(bytes, 1)), CUDA_SUCCESS;
}
CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t bytes, CUmemoryPool, CUstream) {
  return cuMemAlloc(address, bytes);
}
CUresult cuMemFreeAsync(CUdeviceptr address, CUstream) {
  --live_allocations;
  return std::free(reinterpret_cast<void*>(address)), CUDA_SUCCESS;
}
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream) {
  return std::memcpy(reinterpret_cast<void*>(to), reinterpret_cast<void*>(from), bytes), CUDA_SUCCESS;
}
// NOLINTEND(performance-no-int-to-ptr)

}  // extern "C"
