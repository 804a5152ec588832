#include "plugin/adapter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/axes.hpp"
#include "core/errors.hpp"
#include "core/parse.hpp"
#include "core/sweep.hpp"

namespace cufft_bench {
namespace {

constexpr std::size_t max_name_length = 64;

cufft_bench_problem stated(const Problem& problem) {
  constexpr std::array kinds{CUFFT_BENCH_C2C, CUFFT_BENCH_R2C, CUFFT_BENCH_C2R};
  constexpr std::array precisions{CUFFT_BENCH_F32, CUFFT_BENCH_F64, CUFFT_BENCH_F16, CUFFT_BENCH_BF16};
  cufft_bench_problem plain{};
  plain.kind = kinds.at(static_cast<std::size_t>(problem.kind));
  plain.precision = precisions.at(static_cast<std::size_t>(problem.precision));
  plain.sign = problem.inverse() ? 1 : -1;
  plain.in_place = problem.in_place();
  plain.contiguous = problem.transforms_every_axis() && problem.input().dense() && problem.output().dense();
  plain.signals = problem.signals();
  for (const Axis& axis : transformed_axes(problem)) {
    plain.axes[plain.rank++] = {axis.length, axis.input_stride, axis.output_stride};
  }
  for (const Axis& axis : batch_axes(problem)) {
    plain.batch_axes[plain.batch_rank++] = {axis.length, axis.input_stride, axis.output_stride};
  }
  return plain;
}

void check(cufft_bench_status status, const char* reason) {
  if (status == CUFFT_BENCH_OK) return;
  const std::string cause = reason != nullptr && *reason != '\0' ? reason : "the plug-in gave no reason";
  if (status == CUFFT_BENCH_UNSUPPORTED) throw Unsupported(cause);
  if (status == CUFFT_BENCH_OUT_OF_MEMORY) throw OutOfMemory(cause);
  throw std::runtime_error(cause);
}

class PluginPlan final : public Plan {
 public:
  PluginPlan(const cufft_bench_backend& backend, const Problem& problem) : backend_(backend) {
    const cufft_bench_problem plain = stated(problem);
    const char* reason = nullptr;
    const cufft_bench_status status = backend.plan(&plain, &plan_, &reason);
    check(status, reason);
    if (plan_.route != nullptr) route_ = plan_.route;
  }
  ~PluginPlan() override {
    if (backend_.destroy != nullptr) backend_.destroy(plan_.state);
  }

  void execute(const void* input, void* output, StreamHandle stream) override {
    const char* reason = nullptr;
    const cufft_bench_status status = backend_.execute(plan_.state, input, output, stream, &reason);
    check(status, reason);
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return plan_.workspace_bytes; }
  [[nodiscard]] std::string route() const override { return route_; }

 private:
  const cufft_bench_backend& backend_;
  cufft_bench_plan plan_{};
  std::string route_;
};

std::string_view checked_name(const char* text) {
  const std::string_view name = text != nullptr ? text : "";
  const auto fits = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
  };
  if (name.empty() || name.size() > max_name_length || std::isalpha(static_cast<unsigned char>(name.front())) == 0 ||
      !std::ranges::all_of(name, fits)) {
    throw UsageError(fmt::format("'{}' cannot name a back end; use a letter, then up to {} letters, digits, -, _ and .",
                                 name.substr(0, 2 * max_name_length), max_name_length - 1));
  }
  return name;
}

std::vector<std::string> checked_families(const char* list) {
  std::vector<std::string> names;
  for (const auto& [kind, rank] : parse_families(list != nullptr ? list : "C2C")) {
    names.push_back(family_name(kind, rank));
    if (!facts_of(kind).from_transforms) throw UsageError(fmt::format("{} is not built from transforms", names.back()));
  }
  return names;
}

}  // namespace

Backend adapt_backend(const cufft_bench_backend& described) {
  // The plug-in itself says which precisions and layouts it declines, and why.
  Backend backend{.name = checked_name(described.name),
                  .device = described.device == CUFFT_BENCH_CPU ? DeviceKind::cpu : DeviceKind::cuda,
                  .plan = {},
                  .has_half_precision = true,
                  .has_layouts = true,
                  .has_bfloat16 = true,
                  .has_any_strides = true};
  if (described.device != CUFFT_BENCH_CPU && described.device != CUFFT_BENCH_CUDA) {
    throw UsageError(fmt::format("the device of {} is neither CUFFT_BENCH_CUDA nor CUFFT_BENCH_CPU", backend.name));
  }
  if (described.plan == nullptr || described.execute == nullptr) {
    throw UsageError(fmt::format("{} needs both a plan and an execute function", backend.name));
  }
  try {
    backend.families = checked_families(described.families);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("the families of {}: {}", backend.name, error.what()));
  }
  backend.plan = [&described, claims = backend](const Problem& problem) -> std::unique_ptr<Plan> {
    // A workload may ask for a transform that is not listed.
    require_offered(claims, problem);
    return std::make_unique<PluginPlan>(described, problem);
  };
  return backend;
}

}  // namespace cufft_bench
