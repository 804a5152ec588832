// cuFFT with kernels that it links while it plans: its own, and those with a callback of ours.
#include <cufftXt.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <nvrtc.h>

#include "backends/backends.hpp"
#include "backends/cufft_plan.hpp"
#include "core/errors.hpp"
#include "cuda/card.hpp"
#include "cuda/memory_space.hpp"
#include "workloads/convolution/plan.hpp"
#include "workloads/round_trip.hpp"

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

// The length is a constant in it, since a division by a variable would slow every load.
std::string compile_multiplying_load(const Problem& problem) {
  const auto check = [](nvrtcResult status) {
    if (status != NVRTC_SUCCESS) throw std::runtime_error(fmt::format("NVRTC: {}", nvrtcGetErrorString(status)));
  };
  const cudaDeviceProp card = cuda::properties();
  const std::string architecture = fmt::format("-arch=compute_{}{}", card.major, card.minor);
  const std::string length = fmt::format("-DLENGTH={}ULL", problem.length());
  const std::array options{architecture.c_str(), length.c_str(), "-dlto", "-rdc=true",
                           problem.precision == Precision::f32 ? "-DPOINT=float2" : "-DPOINT=double2"};
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, multiplying_load, "callback.cu", 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, nvrtcResult (*)(nvrtcProgram*)> owner(&program, nvrtcDestroyProgram);
  check(nvrtcCompileProgram(program, options.size(), options.data()));
  std::size_t bytes = 0;
  check(nvrtcGetLTOIRSize(program, &bytes));
  std::string code(bytes, '\0');
  check(nvrtcGetLTOIR(program, code.data()));
  return code;
}

// Two transforms, of which the inverse multiplies as it loads.
class CallbackConvolution final : public Plan {
 public:
  CallbackConvolution(const Problem& problem, const ConvolutionFilter& filter)
      : spectrum_(filter_spectrum(cufft_backends().front().plan, memory_of(DeviceKind::cuda), problem, filter)),
        spectrum_bytes_(problem.input_bytes() / problem.batch),
        forward_(plan_cufft(RoundTrip::parts(problem).front())) {
    using SetCallback = cufftResult(cufftHandle, const char*, const void*, std::size_t, cufftXtCallbackType, void**);
    auto* const set_callback =
        newer_function<SetCallback>(CUFFT_VER_MAJOR >= 12 ? "cufftXtSetJITCallback" : "__cufftXtSetJITCallback_12_7");
    const std::string code = compile_multiplying_load(problem);
    void* spectrum = spectrum_.get();
    inverse_ = plan_cufft(RoundTrip::parts(problem).back(), [&](cufftHandle handle) {
      return set_callback(handle, "multiplying_load", code.data(), code.size(),
                          problem.precision == Precision::f32 ? CUFFT_CB_LD_COMPLEX : CUFFT_CB_LD_COMPLEX_DOUBLE,
                          &spectrum);
    });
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

}  // namespace

std::vector<Backend> cufft_jit_backends() {
  Backend patient = cufft_backends().front();
  patient.name = "cufft_jit";
  patient.runs_by_default = false;
  patient.plan = [](const Problem& problem) { return plan_cufft(problem, ask_for_patient_jit); };
  const Backend callback{.name = "cufft_callback",
                         .runs_by_default = false,
                         .plan = cufft_backends().front().plan,
                         .families = {"Convolve"},
                         .convolve = [](const Problem& problem, const ConvolutionFilter& filter) {
                           require_circular(filter);
                           return std::make_unique<CallbackConvolution>(problem, filter);
                         }};
  return {patient, callback};
}

}  // namespace cufft_bench
