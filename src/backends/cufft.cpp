// NVIDIA's cuFFT, through its 64-bit plans.
#include <cufftXt.h>
#include <fmt/format.h>

#include "backends/backends.hpp"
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
    throw Unsupported(fmt::format("{} does not accept this size, precision and layout", call));
  }
  throw std::runtime_error(fmt::format("{} failed with cufftResult {}", call, static_cast<int>(status)));
}

void require_half_precision_rules(const Problem& problem) {
  require_powers_of_two(problem.shape, "in f16, ");
  if (problem.half_spectrum() && problem.input().stride != 1)
    throw Unsupported("in f16, real data needs a stride of 1");
  if (problem.points() > std::int64_t{1} << 32) throw Unsupported("in f16, a batch has at most 2^32 points");
}

cudaDataType data_type(Precision precision, bool real) {
  if (precision == Precision::f16) return real ? CUDA_R_16F : CUDA_C_16F;
  if (precision == Precision::f32) return real ? CUDA_R_32F : CUDA_C_32F;
  return real ? CUDA_R_64F : CUDA_C_64F;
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
  explicit CufftPlan(const Problem& problem) : sign_(problem.inverse() ? CUFFT_INVERSE : CUFFT_FORWARD) {
    if (problem.precision == Precision::f16) require_half_precision_rules(problem);
    const Array input = problem.input();
    const Array output = problem.output();
    const Position& axes = problem.shape.axes;
    const int unused = 3 - problem.shape.rank;
    std::array<long long, 3> lengths{axes[0], axes[1], axes[2]};
    std::array<long long, 3> input_embedding{axes[0], axes[1], input.pitch};
    std::array<long long, 3> output_embedding{axes[0], axes[1], output.pitch};
    // Without embeddings cuFFT takes its basic layout, as most of its users do.
    const bool basic = problem.layout == Layout{};

    // Allocating the workspace ourselves tells a full card from cuFFT's other failures.
    check(cufftSetAutoAllocation(handle_.id, 0), "cufftSetAutoAllocation");
    check(cufftXtMakePlanMany(handle_.id, problem.shape.rank, &lengths.at(unused),
                              basic ? nullptr : &input_embedding.at(unused), input.stride, input.distance,
                              data_type(problem.precision, input.real), basic ? nullptr : &output_embedding.at(unused),
                              output.stride, output.distance, data_type(problem.precision, output.real), problem.batch,
                              &workspace_bytes_, data_type(problem.precision, false)),
          "cufftXtMakePlanMany");
    workspace_ = cuda::allocate(workspace_bytes_);
    if (workspace_) check(cufftSetWorkArea(handle_.id, workspace_.get()), "cufftSetWorkArea");
  }

  void execute(const void* input, void* output, StreamHandle stream) override {
    if (stream != stream_) check(cufftSetStream(handle_.id, stream), "cufftSetStream");
    stream_ = stream;
    check(cufftXtExec(handle_.id, const_cast<void*>(input), output, sign_), "cufftXtExec");
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return workspace_bytes_; }

 private:
  int sign_;
  Memory workspace_ = no_memory();
  std::size_t workspace_bytes_ = 0;
  Handle handle_;
  StreamHandle stream_ = nullptr;
};

}  // namespace

std::vector<Backend> cufft_backends() {
  return {{.name = "cufft",
           .plan = [](const Problem& problem) { return std::make_unique<CufftPlan>(problem); },
           .families = library_families(),
           .has_half_precision = true,
           .has_layouts = true}};
}

}  // namespace cufft_bench
