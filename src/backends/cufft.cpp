// NVIDIA's cuFFT, through its 64-bit plans.
#include <cufft.h>
#include <fmt/format.h>

#include "backends/backend.hpp"
#include "core/errors.hpp"
#include "cuda/owners.hpp"

namespace cufft_bench {
namespace {

// Only names that CUDA 12 and 13 share are spelled out.
void check(cufftResult status, std::string_view call) {
  if (status == CUFFT_SUCCESS) return;
  cudaGetLastError();
  if (status == CUFFT_ALLOC_FAILED) throw OutOfMemory(fmt::format("{} ran out of memory", call));
  if (status == CUFFT_INVALID_SIZE || status == CUFFT_NOT_SUPPORTED) {
    throw Unsupported(fmt::format("{} does not accept this size", call));
  }
  throw std::runtime_error(fmt::format("{} failed with cufftResult {}", call, static_cast<int>(status)));
}

struct Handle {
  Handle() { check(cufftCreate(&id), "cufftCreate"); }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { cufftDestroy(id); }

  cufftHandle id{};
};

class CufftPlan final : public Plan {
 public:
  explicit CufftPlan(const Problem& problem) : problem_(problem) {
    // Allocating the workspace ourselves tells a full card from cuFFT's other failures.
    check(cufftSetAutoAllocation(handle_.id, 0), "cufftSetAutoAllocation");
    long long length = problem.length;
    const cufftType type = problem.precision == Precision::f32 ? CUFFT_C2C : CUFFT_Z2Z;
    check(cufftMakePlanMany64(handle_.id, 1, &length, nullptr, 1, length, nullptr, 1, length, type, problem.batch,
                              &workspace_bytes_),
          "cufftMakePlanMany64");
    workspace_ = cuda::allocate(workspace_bytes_);
    if (workspace_) check(cufftSetWorkArea(handle_.id, workspace_.get()), "cufftSetWorkArea");
  }

  void execute(const void* input, void* output, StreamHandle stream) override {
    if (stream != stream_) check(cufftSetStream(handle_.id, stream), "cufftSetStream");
    stream_ = stream;
    const int sign = problem_.inverse() ? CUFFT_INVERSE : CUFFT_FORWARD;
    void* source = const_cast<void*>(input);  // cuFFT's signature lacks the const
    if (problem_.precision == Precision::f32) {
      check(cufftExecC2C(handle_.id, static_cast<float2*>(source), static_cast<float2*>(output), sign), "cufftExecC2C");
    } else {
      check(cufftExecZ2Z(handle_.id, static_cast<double2*>(source), static_cast<double2*>(output), sign),
            "cufftExecZ2Z");
    }
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return workspace_bytes_; }

 private:
  Problem problem_;
  Memory workspace_ = no_memory();
  std::size_t workspace_bytes_ = 0;
  Handle handle_;
  StreamHandle stream_ = nullptr;
};

}  // namespace

Backend cufft_backend() {
  return {.name = "cufft", .plan = [](const Problem& problem) { return std::make_unique<CufftPlan>(problem); }};
}

}  // namespace cufft_bench
