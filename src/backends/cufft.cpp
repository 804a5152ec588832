// NVIDIA's cuFFT, through its 64-bit plans.
#include <cufftXt.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "backends/backends.hpp"
#include "backends/cufft_plan.hpp"
#include "core/axes.hpp"
#include "core/errors.hpp"
#include "core/parse.hpp"
#include "cuda/card.hpp"
#include "cuda/check.hpp"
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

// cuFFT allocates its modules and a plan's tables itself, and calls a failure there an internal error.
void check_allocating(cufftResult status, std::string_view call, std::size_t table_bytes = 0) {
  constexpr std::size_t module_bytes = std::size_t{1} << 30;
  if (status == CUFFT_INTERNAL_ERROR) {
    cudaGetLastError();
    if (const std::size_t free = cuda::free_bytes(); free < module_bytes + table_bytes) {
      throw OutOfMemory(fmt::format("{} failed on a card that has only {} free", call, format_bytes(free)));
    }
  }
  check(status, call);
}

std::int64_t real_stride(const Problem& problem, const Axis& axis) {
  return problem.kind == Kind::r2c ? axis.input_stride : axis.output_stride;
}

void require_cufft_rules(const Problem& problem) {
  const Axis last = transformed_axes(problem).back();
  if (problem.kind == Kind::r2c && problem.input_overlaps() && last.input_stride != 1) {
    throw Unsupported("strided R2C may overwrite its input, which must not overlap");
  }
  if (!is_half(problem.precision)) return;
  const std::string context = fmt::format("in {}, ", word(problem.precision));
  if (problem.precision == Precision::bf16 && cuda::attribute(cudaDevAttrComputeCapabilityMajor) < 8) {
    throw Unsupported(context + "the card must be sm_80 or later");
  }
  require_powers_of_two(problem.signal_shape(), context);
  if (problem.half_spectrum() && real_stride(problem, last) != 1) {
    throw Unsupported(context + "real data needs a stride of 1");
  }
  if (problem.points() > std::int64_t{1} << 32) throw Unsupported(context + "a batch has at most 2^32 points");
}

cudaDataType data_type(Precision precision, bool real) {
  if (precision == Precision::f16) return real ? CUDA_R_16F : CUDA_C_16F;
  if (precision == Precision::bf16) return real ? CUDA_R_16BF : CUDA_C_16BF;
  if (precision == Precision::f32) return real ? CUDA_R_32F : CUDA_C_32F;
  return real ? CUDA_R_64F : CUDA_C_64F;
}

// Without embeddings cuFFT takes its basic layout, as most of its users do. In half precision and in place, its real
// transforms from 16384 points are then wrong or fail.
bool takes_basic_layout(const Problem& problem) {
  return problem.layout == Layout{} && problem.transforms_every_axis() &&
         !(is_half(problem.precision) && problem.half_spectrum() && problem.in_place());
}

std::vector<long long> embedding(const Problem& problem, const Array& array, std::int64_t Axis::* stride) {
  const std::vector<Axis> axes = transformed_axes(problem);
  std::vector<long long> lengths{problem.shape.rank == 1 ? array.pitch : axes.front().length};
  for (std::size_t axis = 1; axis < axes.size(); ++axis) lengths.push_back(axes[axis - 1].*stride / axes[axis].*stride);
  return lengths;
}

struct Handle {
  Handle() { check_allocating(cufftCreate(&id), "cufftCreate"); }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { cufftDestroy(id); }

  cufftHandle id{};
};

// A plan of cuFFT has one batch axis. It gets the longest, and each index of the others is a launch.
class CufftPlan final : public Plan {
 public:
  CufftPlan(const Problem& problem, const CufftOptions& options, bool asked_to_embed)
      : sign_(problem.inverse() ? CUFFT_INVERSE : CUFFT_FORWARD),
        asked_to_embed_(asked_to_embed),
        input_(problem.input()),
        output_(problem.output()),
        looped_(batch_axes(problem)) {
    require_cufft_rules(problem);
    Axis batch{1, input_.distance, output_.distance};
    if (!looped_.empty()) {
      const auto longest = std::ranges::max_element(looped_, {}, &Axis::length);
      batch = *longest;
      looped_.erase(longest);
    }
    for (const Axis& axis : looped_) launches_ *= axis.length;
    if (options) check(options(handle_.id), "setting a plan's options");
    make_plan(problem, batch);
    if (problem.half_spectrum()) allocate_aligned_copy(problem, batch);
  }

  void execute(const void* input, void* output, StreamHandle stream) override {
    if (stream != stream_) check(cufftSetStream(handle_.id, stream), "cufftSetStream");
    stream_ = stream;
    for (std::int64_t launch = 0; launch < launches_; ++launch) {
      auto* from = static_cast<std::byte*>(const_cast<void*>(input));
      auto* to = static_cast<std::byte*>(output);
      std::int64_t rest = launch;
      for (const Axis& axis : looped_) {
        from += rest % axis.length * axis.input_stride * input_.element_bytes();
        to += rest % axis.length * axis.output_stride * output_.element_bytes();
        rest /= axis.length;
      }
      launch_at(from, to);
    }
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return workspace_bytes_ + aligned_bytes_; }
  [[nodiscard]] std::string route() const override { return asked_to_embed_ ? "embedded" : ""; }

 private:
  void make_plan(const Problem& problem, const Axis& batch) {
    const std::vector<Axis> axes = transformed_axes(problem);
    std::vector<long long> lengths(axes.size());
    std::ranges::transform(axes, lengths.begin(), &Axis::length);
    std::vector<long long> input_embedding = embedding(problem, input_, &Axis::input_stride);
    std::vector<long long> output_embedding = embedding(problem, output_, &Axis::output_stride);
    const bool basic = !asked_to_embed_ && takes_basic_layout(problem);

    // Allocating the workspace ourselves tells a full card from cuFFT's other failures.
    check(cufftSetAutoAllocation(handle_.id, 0), "cufftSetAutoAllocation");
    // Bluestein's tables hold a few signals of up to four times the length.
    const std::size_t table_bytes = 16 * problem.length() * bytes_per_point(problem.precision);
    check_allocating(
        cufftXtMakePlanMany(handle_.id, static_cast<int>(axes.size()), lengths.data(),
                            basic ? nullptr : input_embedding.data(), axes.back().input_stride, batch.input_stride,
                            data_type(problem.precision, input_.real), basic ? nullptr : output_embedding.data(),
                            axes.back().output_stride, batch.output_stride, data_type(problem.precision, output_.real),
                            batch.length, &workspace_bytes_, data_type(problem.precision, false)),
        "cufftXtMakePlanMany", table_bytes);
    workspace_ = cuda::allocate(workspace_bytes_);
    if (workspace_) check(cufftSetWorkArea(handle_.id, workspace_.get()), "cufftSetWorkArea");
  }

  // cuFFT wants real data aligned as complex. A launch that starts on an odd element works on a copy.
  void allocate_aligned_copy(const Problem& problem, const Axis& batch) {
    if (std::ranges::all_of(looped_, [&](const Axis& axis) { return real_stride(problem, axis) % 2 == 0; })) return;
    std::int64_t last = (batch.length - 1) * real_stride(problem, batch);
    for (const Axis& axis : transformed_axes(problem)) last += (axis.length - 1) * real_stride(problem, axis);
    aligned_bytes_ = (last + 1) * bytes_per_point(problem.precision) / 2;
    aligned_ = cuda::allocate(aligned_bytes_);
  }

  void launch_at(void* from, void* to) {
    void*& reals = input_.real ? from : to;
    void* const own = reals;
    const bool copied = aligned_ && reinterpret_cast<std::uintptr_t>(own) % bytes_per_point(input_.precision) != 0;
    if (copied) {
      // An output's gaps hold other launches' results, so it is copied both ways.
      reals = aligned_.get();
      CUDA_CHECK(cudaMemcpyAsync(reals, own, aligned_bytes_, cudaMemcpyDeviceToDevice, stream_));
    }
    check_allocating(cufftXtExec(handle_.id, from, to, sign_), "cufftXtExec");
    if (copied && output_.real)
      CUDA_CHECK(cudaMemcpyAsync(own, reals, aligned_bytes_, cudaMemcpyDeviceToDevice, stream_));
  }

  int sign_;
  bool asked_to_embed_;
  Array input_;
  Array output_;
  std::vector<Axis> looped_;
  std::int64_t launches_ = 1;
  Memory workspace_ = no_memory();
  std::size_t workspace_bytes_ = 0;
  Memory aligned_ = no_memory();
  std::size_t aligned_bytes_ = 0;
  Handle handle_;
  StreamHandle stream_ = nullptr;
};

}  // namespace

std::unique_ptr<Plan> plan_cufft(const Problem& problem, const CufftOptions& options) {
  return std::make_unique<CufftPlan>(problem, options, false);
}

std::vector<Backend> cufft_backends() {
  return {{.name = "cufft",
           .plan = [](const Problem& problem) { return plan_cufft(problem); },
           .families = library_families(),
           .has_half_precision = true,
           .has_layouts = true,
           .has_bfloat16 = true,
           .has_any_strides = true}};
}

Backend cufft_backend_embedding(const std::vector<Problem>& problems) {
  std::set<std::string> names;
  for (const Problem& problem : problems) names.insert(problem_name(problem));
  Backend backend = cufft_backends().front();
  backend.plan = [names](const Problem& problem) {
    const bool listed = takes_basic_layout(problem) && names.contains(problem_name(problem));
    return std::make_unique<CufftPlan>(problem, CufftOptions{}, listed);
  };
  return backend;
}

}  // namespace cufft_bench
