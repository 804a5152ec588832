// VkFFT, which generates and compiles a kernel for each plan. Its settings are its defaults.
#include <cuda.h>
#include <fmt/format.h>

#include "backends/backend.hpp"
#include "core/errors.hpp"
#include "cuda/check.hpp"
#include "cuda/driver.hpp"

// VkFFT calls the Driver API by name.
#define cuDeviceGetAttribute CUDA_DRIVER_FUNCTION(cuDeviceGetAttribute)
#define cuFuncSetAttribute CUDA_DRIVER_FUNCTION(cuFuncSetAttribute)
#define cuLaunchKernel CUDA_DRIVER_FUNCTION(cuLaunchKernel)
#define cuMemcpyHtoD_v2 CUDA_DRIVER_FUNCTION(cuMemcpyHtoD_v2)
#define cuModuleGetFunction CUDA_DRIVER_FUNCTION(cuModuleGetFunction)
#define cuModuleGetGlobal_v2 CUDA_DRIVER_FUNCTION(cuModuleGetGlobal_v2)
#define cuModuleLoadDataEx CUDA_DRIVER_FUNCTION(cuModuleLoadDataEx)
#define cuModuleUnload CUDA_DRIVER_FUNCTION(cuModuleUnload)
#define VKFFT_BACKEND 1
#include <vkFFT.h>

namespace cufft_bench {
namespace {

void check(VkFFTResult status, std::string_view call) {
  if (status == VKFFT_SUCCESS) return;
  cudaGetLastError();
  if (status == VKFFT_ERROR_FAILED_TO_ALLOCATE) throw OutOfMemory(fmt::format("{} ran out of memory", call));
  if (status == VKFFT_ERROR_UNSUPPORTED_RADIX || status == VKFFT_ERROR_UNSUPPORTED_FFT_LENGTH) {
    throw Unsupported("VkFFT does not accept this length");
  }
  throw std::runtime_error(fmt::format("{} failed with VkFFTResult {}", call, static_cast<int>(status)));
}

// VkFFT keeps pointers to the members.
class VkfftPlan final : public Plan {
 public:
  explicit VkfftPlan(const Problem& problem) : inverse_(problem.inverse()), bytes_(problem.input_bytes()) {
    if (problem.length < 2) throw Unsupported("VkFFT needs a length of 2 or more");
    int ordinal = 0;
    CUDA_CHECK(cudaGetDevice(&ordinal));
    CUDA_DRIVER_FUNCTION(cuDeviceGet)(&device_, ordinal);

    VkFFTConfiguration configuration{};
    configuration.FFTdim = 1;
    configuration.size[0] = problem.length;
    configuration.numberBatches = problem.batch;
    configuration.doublePrecision = problem.precision == Precision::f64 ? 1 : 0;
    configuration.makeForwardPlanOnly = inverse_ ? 0 : 1;
    configuration.makeInversePlanOnly = inverse_ ? 1 : 0;
    configuration.device = &device_;
    configuration.stream = &stream_;
    configuration.num_streams = 1;
    configuration.buffer = &output_;
    configuration.bufferSize = &bytes_;
    if (!problem.in_place()) {
      configuration.isInputFormatted = 1;
      configuration.inputBuffer = &input_;
      configuration.inputBufferSize = &bytes_;
    }
    check(initializeVkFFT(&application_, configuration), "initializeVkFFT");
  }
  ~VkfftPlan() override { deleteVkFFT(&application_); }

  void execute(const void* input, void* output, StreamHandle stream) override {
    input_ = const_cast<void*>(input);
    output_ = output;
    stream_ = stream;
    VkFFTLaunchParams parameters{};
    check(VkFFTAppend(&application_, inverse_ ? 1 : -1, &parameters), "VkFFTAppend");
  }

  [[nodiscard]] std::size_t workspace_bytes() const override {
    const VkFFTConfiguration& configuration = application_.configuration;
    return configuration.allocateTempBuffer != 0 ? configuration.tempBufferSize[0] : 0;
  }

 private:
  bool inverse_;
  std::uint64_t bytes_;
  CUdevice device_ = 0;
  cudaStream_t stream_ = nullptr;
  void* input_ = nullptr;
  void* output_ = nullptr;
  VkFFTApplication application_{};
};

}  // namespace

Backend vkfft_backend() {
  return {.name = "vkfft",
          .runs_by_default = false,
          .plan = [](const Problem& problem) { return std::make_unique<VkfftPlan>(problem); },
          .version = fmt::format("{}.{}.{}", VkFFTGetVersion() / 10000, VkFFTGetVersion() / 100 % 100,
                                 VkFFTGetVersion() % 100)};
}

}  // namespace cufft_bench
