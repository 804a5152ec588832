// cuFFT with kernels that it links while it plans: its own, and those with a callback of ours.
#include <cufftXt.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include "backends/backends.hpp"
#include "backends/cufft_plan.hpp"
#include "backends/nvrtc_program.hpp"
#include "core/errors.hpp"
#include "cuda/card.hpp"
#include "cuda/memory_space.hpp"
#include "cuda/owners.hpp"
#include "workloads/convolution/plan.hpp"
#include "workloads/round_trip.hpp"
#include "workloads/spectrogram/plan.hpp"

namespace cufft_bench {
namespace {

// Looked up by name, so that the program still builds and starts with an older cuFFT.
template <class Function>
Function* newer_function(const char* name) {
  void* const address = dlsym(RTLD_DEFAULT, name);
  if (address == nullptr) throw Unsupported(fmt::format("this cuFFT lacks {}", name));
  return reinterpret_cast<Function*>(address);
}

cufftResult ask_for_patient_jit(cufftHandle handle) {
  constexpr int patient_jit = 1;  // NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT
  return newer_function<cufftResult(cufftHandle, int, long long)>("cufftSetPlanPropertyInt64")(handle, patient_jit, 1);
}

constexpr const char* multiplying_load = R"(
__device__ POINT multiplying_load(void* input, unsigned long long offset, void* spectrum, void*) {
  const POINT bin = static_cast<const POINT*>(input)[offset];
  const POINT weight = __ldg(static_cast<const POINT*>(spectrum) + offset % LENGTH);
  return {bin.x * weight.x - bin.y * weight.y, bin.x * weight.y + bin.y * weight.x};
})";

// cuFFT takes the frames to lie apart, since an offset into the signal would not tell the point of the window.
constexpr const char* windowing_load = R"(
__device__ REAL windowing_load(void* signal, unsigned long long offset, void* window, void*) {
  const unsigned long long point = offset % LENGTH;
  return __ldg(static_cast<const REAL*>(signal) + offset / LENGTH * HOP + point) *
         __ldg(static_cast<const REAL*>(window) + point);
})";

constexpr const char* squaring_store = R"(
__device__ void squaring_store(void*, unsigned long long offset, POINT bin, void* slot, void*) {
  REAL* const powers = reinterpret_cast<REAL*>(__ldg(static_cast<const unsigned long long*>(slot)));
  powers[offset] = bin.x * bin.x + bin.y * bin.y;
})";

// It must live until its plan is made.
class Callback {
 public:
  Callback(const char* name, const char* source, const Problem& problem, cufftXtCallbackType type, void* argument)
      : name_(name), type_(type), argument_(argument) {
    const cudaDeviceProp card = cuda::properties();
    const std::string architecture = fmt::format("-arch=compute_{}{}", card.major, card.minor);
    code_ = NvrtcProgram(source, problem, {architecture, "-dlto", "-rdc=true"}).lto_code();
  }

  cufftResult set_on(cufftHandle handle) { return set_(handle, name_, code_.data(), code_.size(), type_, &argument_); }

 private:
  using Set = cufftResult(cufftHandle, const char*, const void*, std::size_t, cufftXtCallbackType, void**);

  Set* set_ = newer_function<Set>(CUFFT_VER_MAJOR >= 12 ? "cufftXtSetJITCallback" : "__cufftXtSetJITCallback_12_7");
  const char* name_;
  cufftXtCallbackType type_;
  void* argument_;
  std::string code_;
};

// Two transforms, of which the inverse multiplies as it loads.
class CallbackConvolution final : public Plan {
 public:
  CallbackConvolution(const Problem& problem, const ConvolutionFilter& filter)
      : spectrum_(filter_spectrum(cufft_backends().front().plan, memory_of(DeviceKind::cuda), problem, filter)),
        spectrum_bytes_(problem.input_bytes() / problem.batch),
        forward_(plan_cufft(RoundTrip::parts(problem).front())) {
    Callback load("multiplying_load", multiplying_load, problem,
                  problem.precision == Precision::f32 ? CUFFT_CB_LD_COMPLEX : CUFFT_CB_LD_COMPLEX_DOUBLE,
                  spectrum_.get());
    inverse_ = plan_cufft(RoundTrip::parts(problem).back(), [&](cufftHandle handle) { return load.set_on(handle); });
  }

  void execute(const void* input, void* output, StreamHandle stream) override {
    forward_->execute(input, output, stream);
    inverse_->execute(output, output, stream);
  }

  [[nodiscard]] std::size_t workspace_bytes() const override {
    return forward_->workspace_bytes() + inverse_->workspace_bytes() + spectrum_bytes_;
  }

 private:
  Memory spectrum_;
  std::size_t spectrum_bytes_;
  std::unique_ptr<Plan> forward_;
  std::unique_ptr<Plan> inverse_;
};

// One R2C that windows as it loads, and squares as it stores. cuFFT may use its output as scratch, which the real
// output is too small for. So it gets a complex one, and the store finds the real one's address in a slot.
class CallbackSpectrogram final : public Plan {
 public:
  explicit CallbackSpectrogram(const Problem& problem)
      : window_(hann_window(problem, DeviceKind::cuda)), scratch_bytes_(frames_transform(problem).output().bytes()) {
    const bool single = problem.precision == Precision::f32;
    Callback load("windowing_load", windowing_load, problem, single ? CUFFT_CB_LD_REAL : CUFFT_CB_LD_REAL_DOUBLE,
                  window_.get());
    Callback store("squaring_store", squaring_store, problem, single ? CUFFT_CB_ST_COMPLEX : CUFFT_CB_ST_COMPLEX_DOUBLE,
                   slot_.get());
    transform_ = plan_cufft(frames_transform(problem), [&](cufftHandle handle) {
      const cufftResult status = load.set_on(handle);
      return status == CUFFT_SUCCESS ? store.set_on(handle) : status;
    });
  }

  void execute(const void* input, void* output, StreamHandle stream) override {
    set_pointer(static_cast<void**>(slot_.get()), output, stream);
    transform_->execute(input, scratch_.get(), stream);
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return transform_->workspace_bytes() + scratch_bytes_; }

 private:
  Memory window_;
  Memory slot_ = cuda::allocate(sizeof(void*));
  std::size_t scratch_bytes_;
  Memory scratch_ = cuda::allocate(scratch_bytes_);
  std::unique_ptr<Plan> transform_;
};

}  // namespace

std::vector<Backend> cufft_jit_backends() {
  Backend patient = cufft_backends().front();
  patient.name = "cufft_jit";
  patient.runs_by_default = false;
  patient.plan = [](const Problem& problem) { return plan_cufft(problem, ask_for_patient_jit); };
  const Backend callback{
      .name = "cufft_callback",
      .runs_by_default = false,
      .plan = cufft_backends().front().plan,
      .families = {"Convolve", "Spectrogram"},
      .convolve =
          [](const Problem& problem, const ConvolutionFilter& filter) {
            require_circular(filter);
            return std::make_unique<CallbackConvolution>(problem, filter);
          },
      .spectrogram = [](const Problem& problem) { return std::make_unique<CallbackSpectrogram>(problem); }};
  return {patient, callback};
}

}  // namespace cufft_bench
