// Our own kernels, through the public interface of their library.
#include <deque>

#include "backends/backends.hpp"
#include "backends/described_fusion.hpp"
#include "core/errors.hpp"
#include "cuda/memory_space.hpp"
#include "cuda/owners.hpp"
#include "workloads/workload.hpp"

namespace cufft_bench {
namespace {

void check(onetrip_status status) {
  if (status == ONETRIP_UNSUPPORTED) throw Unsupported(onetrip_last_error());
  if (status == ONETRIP_OUT_OF_MEMORY) throw OutOfMemory(onetrip_last_error());
  if (status != ONETRIP_SUCCESS) throw std::runtime_error(onetrip_last_error());
}

class LibraryPlan : public Plan {
 public:
  LibraryPlan(onetrip_plan* plan, const Problem& problem)
      : plan_(plan, onetrip_destroy), direction_(problem.inverse() ? ONETRIP_INVERSE : ONETRIP_FORWARD) {
    // The general kernel's times must not pass for those of the fastest ones.
    if (onetrip_is_final(plan) == 0) throw Unsupported("the fastest kernels need NVRTC, which was not found");
  }

  void execute(const void* input, void* output, StreamHandle stream) override {
    check(onetrip_execute(plan_.get(), input, output, direction_, 1, workspace_.get(), workspace_bytes(), stream));
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return onetrip_workspace_bytes(plan_.get()); }
  [[nodiscard]] std::string route() const override { return onetrip_route(plan_.get()); }

 protected:
  std::unique_ptr<onetrip_plan, void (*)(onetrip_plan*)> plan_;
  onetrip_direction direction_;
  Memory workspace_ = cuda::allocate(onetrip_workspace_bytes(plan_.get()));
};

class FusedPlan final : public LibraryPlan {
 public:
  FusedPlan(onetrip_plan* plan, const Fusion& fusion)
      : LibraryPlan(plan, fusion.transform), sources_(fusion.sources), scale_(fusion.scale) {
    for (const std::vector<double>& values : fusion.tables) {
      tables_.push_back(values.empty() ? no_memory()
                                       : upload_reals(values, fusion.transform.precision, DeviceKind::cuda));
      arrays_.push_back(tables_.back().get());
    }
  }

  void execute(const void* input, void* output, StreamHandle stream) override {
    for (std::size_t number = 0; number < arrays_.size(); ++number) {
      if (sources_[number] == Fusion::Source::input) arrays_[number] = const_cast<void*>(input);
      if (sources_[number] == Fusion::Source::output) arrays_[number] = output;
    }
    check(onetrip_execute_fusion(plan_.get(), arrays_.data(), nullptr, direction_, scale_, workspace_.get(),
                                 workspace_bytes(), stream));
  }

 private:
  std::vector<Fusion::Source> sources_;
  double scale_;
  std::vector<Memory> tables_;
  std::vector<void*> arrays_;
};

std::unique_ptr<Plan> plan_fusion(const Fusion& fusion, unsigned flags) {
  const DescribedFusion described(fusion);
  const onetrip_description description = described.description(flags);
  onetrip_plan* plan = nullptr;
  check(onetrip_plan_described(&description, &plan));
  return std::make_unique<FusedPlan>(plan, fusion);
}

std::unique_ptr<Plan> plan_transform(const Problem& problem, unsigned flags) {
  const onetrip_description description = whole_description_of(problem, flags);
  onetrip_plan* plan = nullptr;
  check(onetrip_plan_described(&description, &plan));
  return std::make_unique<LibraryPlan>(plan, problem);
}

std::unique_ptr<Plan> plan_filter(const Problem& problem, const ConvolutionFilter& filter, unsigned flags) {
  onetrip_transform description = description_of(problem, flags);
  const std::int64_t skipped = filter.overlap_save ? std::ssize(filter.taps) - 1 : 0;
  description.batch_axes[0].input_stride -= skipped;
  description.batch_axes[0].output_stride -= skipped;
  onetrip_plan* plan = nullptr;
  check(onetrip_plan_convolution(&description, reinterpret_cast<const double*>(filter.taps.data()),
                                 std::ssize(filter.taps), skipped, &plan));
  return std::make_unique<LibraryPlan>(plan, problem);
}

void precompile(const std::vector<Problem>& problems, const std::string& card, unsigned flags) {
  std::vector<onetrip_description> all;
  std::deque<DescribedFusion> described;
  for (const Problem& problem : problems) {
    const Workload workload = workload_of(problem.kind);
    const std::vector<Fusion> fusions = workload.fusions(problem);
    for (const Fusion& fusion : fusions) all.push_back(described.emplace_back(fusion).description(flags));
    if (!fusions.empty()) continue;
    for (const Problem& part : workload.parts(problem)) all.push_back(whole_description_of(part, flags));
  }
  const onetrip_status status =
      onetrip_precompile_described(all.data(), all.size(), card.empty() ? nullptr : card.c_str());
  if (status == ONETRIP_INVALID_ARGUMENT) throw UsageError(onetrip_last_error());
  check(status);
}

Backend tuned_with(std::string_view name, unsigned flags) {
  return {.name = name,
          .runs_by_default = flags == 0,
          .plan = [flags](const Problem& problem) { return plan_transform(problem, flags); },
          .families = library_families(true),
          .has_half_precision = true,
          .has_layouts = true,
          .convolve = [flags](const Problem& problem,
                              const ConvolutionFilter& filter) { return plan_filter(problem, filter, flags); },
          .has_bfloat16 = true,
          .has_any_strides = true,
          .prepare = [flags](const std::vector<Problem>& problems,
                             const std::string& card) { precompile(problems, card, flags); },
          .fuse = [flags](const Fusion& fusion) { return plan_fusion(fusion, flags); }};
}

}  // namespace

// With `tuned_plain`, a new card tests and times what an old one runs.
std::vector<Backend> tuned_backends() {
  return {tuned_with("tuned", 0), tuned_with("tuned_plain", ONETRIP_PLAIN),
          tuned_with("tuned_measured", ONETRIP_MEASURE), tuned_with("tuned_general", ONETRIP_GENERAL)};
}

}  // namespace cufft_bench
