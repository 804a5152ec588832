// VkFFT, which generates and compiles a kernel for each plan. Its settings are its defaults.
#include <cuda.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/axes.hpp"
#include "core/backend.hpp"
#include "core/errors.hpp"
#include "core/walls.hpp"
#include "cuda/check.hpp"
#include "cuda/driver_api.hpp"
#include "cuda/owners.hpp"
#include "workloads/convolution/plan.hpp"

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

#ifdef VKFFT_CONVOLUTION_MENDED
constexpr bool convolution_is_mended = true;
#else
constexpr bool convolution_is_mended = false;
#endif

// Its name differs between versions.
constexpr int unsupported_length_with_walls = 3004;

void check(VkFFTResult status, std::string_view call) {
  if (status == VKFFT_SUCCESS) return;
  cudaGetLastError();
  if (status == VKFFT_ERROR_FAILED_TO_ALLOCATE) throw OutOfMemory(fmt::format("{} ran out of memory", call));
  if (status == VKFFT_ERROR_UNSUPPORTED_RADIX || status == VKFFT_ERROR_UNSUPPORTED_FFT_LENGTH ||
      status == VKFFT_ERROR_UNSUPPORTED_FFT_LENGTH_R2C || static_cast<int>(status) == unsupported_length_with_walls) {
    throw Unsupported("VkFFT does not accept this length");
  }
  throw std::runtime_error(fmt::format("{} failed with VkFFTResult {}", call, static_cast<int>(status)));
}

bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  CUDA_CHECK(cudaStreamIsCapturing(stream, &status));
  return status != cudaStreamCaptureStatusNone;
}

void choose_walls(auto& configuration, Walls walls) {
  if (!walls.sines) {
    configuration.performDCT = walls.type;
  } else if constexpr (requires { configuration.performDST; }) {
    configuration.performDST = walls.type;
  } else {
    throw Unsupported("this version of VkFFT has no sine transforms");
  }
}

// Its first axis has a stride of 1. Where ours has not, one comes before that it omits: the signals, or a single point.
void choose_axes(VkFFTConfiguration& configuration, const Problem& problem, bool swapped) {
  std::vector<Axis> axes = transformed_axes(problem);
  std::ranges::reverse(axes);
  Axis signals{problem.batch, problem.input().distance, problem.output().distance};
  if (axes.front().output_stride != 1) {
    const bool interleaved = signals.length > 1 && signals.output_stride < axes.front().output_stride;
    if (problem.half_spectrum() || axes.size() == std::size(configuration.size) ||
        (interleaved && signals.output_stride != 1)) {
      throw Unsupported("VkFFT does not accept these strides");
    }
    axes.insert(axes.begin(), {interleaved ? signals.length : 1, 1, 1});
    configuration.omitDimension[0] = 1;
    const std::int64_t extent = axes.back().length * axes.back().output_stride;
    if (interleaved) signals = {1, extent, extent};
  }
  configuration.FFTdim = axes.size();
  configuration.numberBatches = signals.length;
  for (std::size_t i = 0; i < std::size(configuration.size); ++i) {
    const Axis& next = i + 1 < axes.size() ? axes[i + 1] : signals;
    configuration.size[i] = i < axes.size() ? axes[i].length : 1;
    configuration.bufferStride[i] = swapped ? next.input_stride : next.output_stride;
    if (!problem.in_place()) configuration.inputBufferStride[i] = swapped ? next.output_stride : next.input_stride;
  }
}

// VkFFT keeps pointers to the members.
class VkfftPlan final : public Plan {
 public:
  explicit VkfftPlan(const Problem& problem, const std::function<void(VkFFTConfiguration&)>& adjust = {})
      : inverse_(problem.inverse()), swapped_(problem.kind == Kind::c2r) {
    const Shape& shape = problem.shape;
    if (std::find(shape.axes.end() - shape.rank, shape.axes.end(), 1) != shape.axes.end()) {
      throw Unsupported("VkFFT needs a length of 2 or more");
    }
    int ordinal = 0;
    CUDA_CHECK(cudaGetDevice(&ordinal));
    CUDA_DRIVER_FUNCTION(cuDeviceGet)(&device_, ordinal);

    VkFFTConfiguration configuration{};
    choose_axes(configuration, problem, swapped_);
    configuration.performR2C = problem.half_spectrum() ? 1 : 0;
    if (has_walls(problem.kind)) choose_walls(configuration, Walls(problem.kind));
    configuration.doublePrecision = problem.precision == Precision::f64 ? 1 : 0;
    configuration.makeForwardPlanOnly = inverse_ ? 0 : 1;
    configuration.makeInversePlanOnly = inverse_ ? 1 : 0;
    configuration.device = &device_;
    configuration.stream = &stream_;
    configuration.num_streams = 1;
    bytes_ = (swapped_ ? problem.input() : problem.output()).span_bytes();
    configuration.buffer = &buffer_;
    configuration.bufferSize = &bytes_;
    if (!problem.in_place()) {
      other_bytes_ = (swapped_ ? problem.output() : problem.input()).span_bytes();
      configuration.isInputFormatted = 1;
      configuration.inverseReturnToInputBuffer = swapped_ ? 1 : 0;
      configuration.inputBuffer = &other_buffer_;
      configuration.inputBufferSize = &other_bytes_;
    }
    if (adjust) adjust(configuration);
    check(initializeVkFFT(&application_, configuration), "initializeVkFFT");
  }
  ~VkfftPlan() override { deleteVkFFT(&application_); }

  void execute(const void* input, void* output, StreamHandle stream) override {
    buffer_ = output;
    other_buffer_ = const_cast<void*>(input);
    if (swapped_) std::swap(buffer_, other_buffer_);
    stream_ = stream;
    VkFFTLaunchParams parameters{};
    const VkFFTResult status = VkFFTAppend(&application_, inverse_ ? 1 : -1, &parameters);
    if (status == VKFFT_ERROR_FAILED_TO_COPY && is_capturing(stream)) {
      throw Unsupported("before 1.3, VkFFT copies arguments between its launches, which a graph cannot capture");
    }
    check(status, "VkFFTAppend");
  }

  [[nodiscard]] bool uses_bluestein() const { return application_.useBluesteinFFT[0] != 0; }

  [[nodiscard]] std::size_t workspace_bytes() const override {
    const VkFFTConfiguration& configuration = application_.configuration;
    return configuration.allocateTempBuffer != 0 ? configuration.tempBufferSize[0] : 0;
  }

 private:
  bool inverse_;
  // VkFFT works in the complex buffer, and calls the real one its input whichever way the data goes.
  bool swapped_;
  std::uint64_t bytes_ = 0;
  std::uint64_t other_bytes_ = 0;
  CUdevice device_ = 0;
  cudaStream_t stream_ = nullptr;
  void* buffer_ = nullptr;
  void* other_buffer_ = nullptr;
  VkFFTApplication application_{};
};

// VkFFT reads a spectrum of its own for each signal, in an order that only its own transform makes. It normalises the
// round trip itself.
class FusedConvolution final : public Plan {
 public:
  FusedConvolution(const Problem& problem, const ConvolutionFilter& filter)
      : spectra_bytes_(problem.input_bytes()), spectra_(cuda::allocate(spectra_bytes_)), address_(spectra_.get()) {
    // The way back from the spectrum runs over VkFFT's coordinates, and not over its batches.
    const auto batch_as_coordinates = [](VkFFTConfiguration& configuration) {
      configuration.coordinateFeatures = std::exchange(configuration.numberBatches, 1);
    };
    const Problem transform{problem.shape, problem.batch, problem.precision, Direction::forward, Placement::in_place};
    VkfftPlan of_filter(transform, [&](VkFFTConfiguration& configuration) {
      batch_as_coordinates(configuration);
      configuration.kernelConvolution = 1;
    });
    if (of_filter.uses_bluestein()) throw Unsupported("VkFFT's convolution lacks lengths with a large prime factor");
    repeat(padded_filter(problem, filter, 1), spectra_bytes_ / problem.batch);
    of_filter.execute(address_, address_, nullptr);
    CUDA_CHECK(cudaStreamSynchronize(nullptr));

    plan_ = std::make_unique<VkfftPlan>(Problem{problem.shape, problem.batch, problem.precision},
                                        [&](VkFFTConfiguration& configuration) {
                                          batch_as_coordinates(configuration);
                                          configuration.performConvolution = 1;
                                          configuration.makeForwardPlanOnly = 0;
                                          configuration.kernel = &address_;
                                          configuration.kernelSize = &spectra_bytes_;
                                        });
  }

  void execute(const void* input, void* output, StreamHandle stream) override { plan_->execute(input, output, stream); }

  [[nodiscard]] std::size_t workspace_bytes() const override { return plan_->workspace_bytes() + spectra_bytes_; }

 private:
  void repeat(const Memory& signal, std::uint64_t bytes) {
    CUDA_CHECK(cudaMemcpy(address_, signal.get(), bytes, cudaMemcpyHostToDevice));
    for (std::uint64_t filled = bytes; filled < spectra_bytes_; filled *= 2) {
      CUDA_CHECK(cudaMemcpy(static_cast<std::byte*>(address_) + filled, address_,
                            std::min(filled, spectra_bytes_ - filled), cudaMemcpyDeviceToDevice));
    }
  }

  std::uint64_t spectra_bytes_;
  Memory spectra_;
  void* address_;
  std::unique_ptr<VkfftPlan> plan_;
};

}  // namespace

std::vector<Backend> vkfft_backends() {
  const int version = VkFFTGetVersion();
  const PlanMaker plan = [](const Problem& problem) { return std::make_unique<VkfftPlan>(problem); };
  return {{.name = "vkfft",
           .runs_by_default = false,
           .plan = plan,
           .families = library_families(true),
           .has_layouts = true,
           .version = fmt::format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100)},
          {.name = "vkfft_fused",
           .runs_by_default = false,
           .plan = plan,
           .families = {"Convolve"},
           .convolve = [](const Problem& problem, const ConvolutionFilter& filter) {
             if (!convolution_is_mended) throw Unsupported("it needs the corrected VkFFT that scripts/test fetches");
             require_circular(filter);
             return std::make_unique<FusedConvolution>(problem, filter);
           }}};
}

}  // namespace cufft_bench
