// NVIDIA's cuFFTDx inside kernels of ours: one for Convolve, and one for Spectrogram.
#include <cuda.h>
#include <fmt/format.h>

#include <bit>
#include <limits>

#include "backends/backends.hpp"
#include "backends/cufftdx_compiler.hpp"
#include "core/errors.hpp"
#include "cuda/card.hpp"
#include "cuda/check.hpp"
#include "cuda/driver_api.hpp"
#include "cuda/memory_space.hpp"
#include "cuda/owners.hpp"
#include "fftmath/bits.hpp"
#include "workloads/convolution/plan.hpp"
#include "workloads/spectrogram/plan.hpp"
#include "workloads/workload.hpp"

namespace cufft_bench {
namespace {

void check(CUresult status, std::string_view call) {
  if (status != CUDA_SUCCESS) throw std::runtime_error(fmt::format("{} failed with CUresult {}", call, +status));
}

// As cufftdx_kernels.cuh has it. All 0 for a variant that cuFFTDx lacks.
struct Launch {
  unsigned threads_of_signal, signals, shared_bytes, points;
};

struct Kernel {
  CUfunction function;
  Launch launch;
  bool folded;
};

// It times every variant on the problem, and keeps the fastest.
class FastestKernel final : public Plan {
 public:
  FastestKernel(const Problem& problem, Memory table) : batch_(problem.batch), table_(std::move(table)) {
    const std::vector<Kernel> kernels = load(cufftdx_kernels(problem));
    if (kernels.empty()) throw Unsupported("cuFFTDx has no kernel of one block and no workspace for this size");
    const Memory input = cuda::allocate(problem.input().span_bytes());
    const Memory output = cuda::allocate(problem.output().span_bytes());
    workload_of(problem.kind).truth.fill_input(problem, input.get(), {DeviceKind::cuda});
    float least = std::numeric_limits<float>::infinity();
    constexpr int rounds = 5;
    for (int round = 0; round < rounds; ++round) {
      for (const Kernel& kernel : kernels) {
        const float time = milliseconds(kernel, input.get(), output.get());
        if (time < least) fastest_ = kernel;
        least = std::min(least, time);
      }
    }
  }

  void execute(const void* input, void* output, StreamHandle stream) override {
    enqueue(fastest_, input, output, stream);
  }

  [[nodiscard]] std::string route() const override {
    return fmt::format("{} points a thread, {} signals a block{}", fastest_.launch.points, fastest_.launch.signals,
                       fastest_.folded ? ", folded" : "");
  }

 private:
  std::vector<Kernel> load(const CufftdxKernels& compiled) {
    CUmodule module = nullptr;
    check(CUDA_DRIVER_FUNCTION(cuModuleLoadData)(&module, compiled.cubin.data()), "cuModuleLoadData");
    module_.reset(module);
    std::vector<Kernel> kernels;
    for (const auto& variant : compiled.variants) {
      Kernel kernel{nullptr, {}, variant.folded};
      CUdeviceptr launch = 0;
      check(CUDA_DRIVER_FUNCTION(cuModuleGetGlobal_v2)(&launch, nullptr, module, variant.launch.c_str()),
            "cuModuleGetGlobal");
      memory_of(DeviceKind::cuda).transfer(&kernel.launch, std::bit_cast<void*>(launch), sizeof(Launch));
      const auto shared_bytes = static_cast<int>(kernel.launch.shared_bytes);
      if (kernel.launch.signals == 0 || shared_bytes > cuda::attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin))
        continue;
      check(CUDA_DRIVER_FUNCTION(cuModuleGetFunction)(&kernel.function, module, variant.kernel.c_str()),
            "cuModuleGetFunction");
      check(CUDA_DRIVER_FUNCTION(cuFuncSetAttribute)(kernel.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                     shared_bytes),
            "cuFuncSetAttribute");
      kernels.push_back(kernel);
    }
    return kernels;
  }

  void enqueue(const Kernel& kernel, const void* input, void* output, StreamHandle stream) {
    const Launch& launch = kernel.launch;
    void* table = table_.get();
    std::array<void*, 4> arguments{static_cast<void*>(&input), static_cast<void*>(&table), static_cast<void*>(&output),
                                   &batch_};
    check(CUDA_DRIVER_FUNCTION(cuLaunchKernel)(kernel.function, ceil_div<std::int64_t>(batch_, launch.signals), 1, 1,
                                               launch.threads_of_signal, launch.signals, 1, launch.shared_bytes, stream,
                                               arguments.data(), nullptr),
          "cuLaunchKernel");
  }

  float milliseconds(const Kernel& kernel, const void* input, void* output) {
    const cuda::Event start = cuda::make_event();
    const cuda::Event stop = cuda::make_event();
    // While the first runs, the host enqueues the one that is timed.
    enqueue(kernel, input, output, nullptr);
    CUDA_CHECK(cudaEventRecord(start.get()));
    enqueue(kernel, input, output, nullptr);
    CUDA_CHECK(cudaEventRecord(stop.get()));
    CUDA_CHECK(cudaEventSynchronize(stop.get()));
    float elapsed = 0;
    CUDA_CHECK(cudaEventElapsedTime(&elapsed, start.get(), stop.get()));
    return elapsed;
  }

  std::int64_t batch_;
  Memory table_;
  std::unique_ptr<std::remove_pointer_t<CUmodule>, void (*)(CUmodule)> module_{
      nullptr, [](CUmodule module) { CUDA_DRIVER_FUNCTION(cuModuleUnload)(module); }};
  Kernel fastest_{};
};

}  // namespace

std::vector<Backend> cufftdx_backends() {
  const PlanMaker transforms = cufft_backends().front().plan;
  return {{.name = "cufftdx",
           .runs_by_default = false,
           .plan = transforms,
           .families = {"Convolve", "Spectrogram"},
           .convolve =
               [transforms](const Problem& problem, const ConvolutionFilter& filter) {
                 require_circular(filter);
                 return std::make_unique<FastestKernel>(
                     problem, filter_spectrum(transforms, memory_of(DeviceKind::cuda), problem, filter));
               },
           .version = cufftdx_version(),
           .prepare =
               [](const std::vector<Problem>& problems, const std::string& card) {
                 // Nothing is kept for a later run.
                 if (card.empty()) compile_cufftdx_kernels(problems);
               },
           .spectrogram =
               [](const Problem& problem) {
                 return std::make_unique<FastestKernel>(problem, hann_window(problem, DeviceKind::cuda));
               }}};
}

}  // namespace cufft_bench
