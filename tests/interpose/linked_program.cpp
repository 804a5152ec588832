// A user's program that links cuFFT: four threads of one transform, and one of each other type of plan and execution.
#include <cuda.h>
#include <cufft.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

namespace {

void require_zero(int status, int line) {
  if (status == 0) return;
  std::fprintf(stderr, "line %d failed with %d\n", line, status);
  std::_Exit(1);
}
#define SUCCEEDS(call) require_zero(static_cast<int>(call), __LINE__)

#define DRIVER(function, symbol) \
  reinterpret_cast<decltype(&(function))>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), symbol))

// After a plan, which starts the driver. It leaves the thread without a context, as cuFFT does.
template <class Element>
Element* noise() {
  std::vector<float> values(1 << 20);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i * i % 1009) / 1009 - 0.5F;
  const std::size_t bytes = values.size() * sizeof(float);
  CUcontext context = nullptr;
  SUCCEEDS(DRIVER(cuDevicePrimaryCtxRetain, "cuDevicePrimaryCtxRetain")(&context, 0));
  SUCCEEDS(DRIVER(cuCtxPushCurrent, "cuCtxPushCurrent_v2")(context));
  CUdeviceptr address = 0;
  SUCCEEDS(DRIVER(cuMemAlloc, "cuMemAlloc_v2")(&address, bytes));
  SUCCEEDS(
      DRIVER(cuMemcpyAsync, "cuMemcpyAsync")(address, reinterpret_cast<CUdeviceptr>(values.data()), bytes, nullptr));
  SUCCEEDS(DRIVER(cuStreamSynchronize, "cuStreamSynchronize")(nullptr));
  SUCCEEDS(DRIVER(cuCtxPopCurrent, "cuCtxPopCurrent_v2")(&context));
  return reinterpret_cast<Element*>(address);  // NOLINT(performance-no-int-to-ptr)
}

void transform_rows() {
  cufftHandle plan = 0;
  SUCCEEDS(cufftPlan1d(&plan, 1000, CUFFT_C2C, 64));
  auto* input = noise<cufftComplex>();
  auto* output = noise<cufftComplex>();
  for (int call = 0; call < 100; ++call) SUCCEEDS(cufftExecC2C(plan, input, output, CUFFT_FORWARD));
  SUCCEEDS(cufftExecC2C(plan, input, input, CUFFT_INVERSE));
  SUCCEEDS(cufftDestroy(plan));
}

}  // namespace

int main() {
  // Through a hook that hid its caller, the next dlsym would be glibc's and not the hook.
  SUCCEEDS(dlsym(RTLD_NEXT, "dlsym") != dlsym(RTLD_DEFAULT, "dlsym"));
  {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) thread = std::jthread(transform_rows);
  }

  cufftHandle plan = 0;
  SUCCEEDS(cufftPlan2d(&plan, 48, 100, CUFFT_R2C));
  auto* image = noise<float>();
  SUCCEEDS(cufftExecR2C(plan, image, reinterpret_cast<cufftComplex*>(image)));
  SUCCEEDS(cufftPlan3d(&plan, 8, 12, 20, CUFFT_Z2Z));
  SUCCEEDS(cufftExecZ2Z(plan, noise<double2>(), noise<double2>(), CUFFT_INVERSE));
  int length = 512;
  SUCCEEDS(cufftPlanMany(&plan, 1, &length, &length, 32, 1, &length, 32, 1, CUFFT_C2C, 32));
  SUCCEEDS(cufftExecC2C(plan, noise<cufftComplex>(), noise<cufftComplex>(), CUFFT_FORWARD));
  std::puts("done");
}
