// NVIDIA's cuFFTDx inside kernels of ours: one for Convolve, and one for Spectrogram.
#include <cuda.h>

#include <atomic>
#include <bit>
#include <cufftdx/cufftdx_version.hpp>
#include <limits>
#include <map>
#include <mutex>
#include <thread>

#include "backends/backends.hpp"
#include "backends/nvrtc_program.hpp"
#include "core/errors.hpp"
#include "cuda/card.hpp"
#include "cuda/check.hpp"
#include "cuda/driver_api.hpp"
#include "cuda/memory_space.hpp"
#include "cuda/owners.hpp"
#include "cufftdx_source.hpp"
#include "fftmath/bits.hpp"
#include "workloads/convolution/plan.hpp"
#include "workloads/spectrogram/plan.hpp"
#include "workloads/workload.hpp"

namespace cufft_bench {
namespace {

void check(CUresult status, std::string_view call) {
  if (status != CUDA_SUCCESS) throw std::runtime_error(fmt::format("{} failed with CUresult {}", call, +status));
}

// Every variant of one problem's kernel.
struct Compiled {
  struct Symbols {
    std::string launch;
    bool folded;
  };
  std::string cubin;
  std::map<std::string, Symbols> kernels;
};

Compiled compile(const Problem& problem, int architecture) {
  const bool spectrogram = problem.kind == Kind::spectrogram;
  const bool folds = spectrogram && problem.length() >= 4 && std::has_single_bit<std::uint64_t>(problem.length());
  std::vector<std::pair<std::string, bool>> variants;
  std::vector<std::string> names;
  for (const bool folded : folds ? std::vector{false, true} : std::vector{false}) {
    for (const int points : {0, 8, 16, 32}) {
      for (const int threads : {0, 128, 256}) {
        const std::string variant = fmt::format("Chosen<{}, {}, {}>", folded ? 2 * points : points, threads, folded);
        variants.emplace_back(variant, folded);
        names.insert(names.end(), {"run<" + variant + ">", "&launch<" + variant + ">"});
      }
    }
  }
  std::vector<std::string> options{"-std=c++17",
                                   "-default-device",
                                   "-DCUFFTDX_DISABLE_CUTLASS_DEPENDENCY",
                                   fmt::format("-arch=sm_{}", architecture),
                                   fmt::format("-DCARD={}0", architecture),
                                   fmt::format("-DSPECTROGRAM={:d}", spectrogram)};
  for (const char* folder : cufftdx_folders) options.push_back(fmt::format("-I{}", folder));
  const NvrtcProgram program(cufftdx_source, problem, options, names);
  Compiled compiled{program.cubin(), {}};
  for (const auto& [variant, folded] : variants) {
    compiled.kernels[program.symbol_of("run<" + variant + ">")] = {program.symbol_of("&launch<" + variant + ">"),
                                                                   folded};
  }
  return compiled;
}

int current_architecture() {
  return 10 * cuda::attribute(cudaDevAttrComputeCapabilityMajor) + cuda::attribute(cudaDevAttrComputeCapabilityMinor);
}

// Compiles once for all batches.
const Compiled& compiled_for(Problem problem, int architecture) {
  static std::mutex lock;
  static std::map<std::string, std::pair<std::once_flag, Compiled>> all;
  problem.batch = 2;
  std::unique_lock held(lock);
  auto& own = all[problem_name(problem)];
  held.unlock();
  std::call_once(own.first, [&] { own.second = compile(problem, architecture); });
  return own.second;
}

void compile_on_all_cores(const std::vector<Problem>& problems, const std::string& card) {
  // Its kernels last only as long as the process.
  if (!card.empty()) return;
  const int architecture = current_architecture();
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> threads(std::max(std::thread::hardware_concurrency(), 1U));
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (std::size_t own = next++; own < problems.size(); own = next++) {
        try {
          compiled_for(problems[own], architecture);
        } catch (const std::exception&) {
          continue;  // Planning meets the same fault, and reports it.
        }
      }
    });
  }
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
    const std::vector<Kernel> kernels = load(compiled_for(problem, current_architecture()));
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
  std::vector<Kernel> load(const Compiled& compiled) {
    CUmodule module = nullptr;
    check(CUDA_DRIVER_FUNCTION(cuModuleLoadData)(&module, compiled.cubin.data()), "cuModuleLoadData");
    module_.reset(module);
    std::vector<Kernel> kernels;
    for (const auto& [name, symbols] : compiled.kernels) {
      Kernel kernel{nullptr, {}, symbols.folded};
      CUdeviceptr launch = 0;
      check(CUDA_DRIVER_FUNCTION(cuModuleGetGlobal_v2)(&launch, nullptr, module, symbols.launch.c_str()),
            "cuModuleGetGlobal");
      memory_of(DeviceKind::cuda).transfer(&kernel.launch, std::bit_cast<void*>(launch), sizeof(Launch));
      const auto shared_bytes = static_cast<int>(kernel.launch.shared_bytes);
      if (kernel.launch.signals == 0 || shared_bytes > cuda::attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin))
        continue;
      check(CUDA_DRIVER_FUNCTION(cuModuleGetFunction)(&kernel.function, module, name.c_str()), "cuModuleGetFunction");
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
           .version = fmt::format("{}.{}.{}", CUFFTDX_VERSION_MAJOR, CUFFTDX_VERSION_MINOR, CUFFTDX_VERSION_PATCH),
           .prepare = compile_on_all_cores,
           .spectrogram =
               [](const Problem& problem) {
                 return std::make_unique<FastestKernel>(problem, hann_window(problem, DeviceKind::cuda));
               }}};
}

}  // namespace cufft_bench
