// What a back end is: something that turns a Problem into a Plan.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/problem.hpp"

struct CUstream_st;

namespace cufft_bench {

// A cudaStream_t. It is null on the CPU.
using StreamHandle = CUstream_st*;

enum class DeviceKind : std::uint8_t { cuda, cpu };

constexpr std::array<std::string_view, 2> words_for(DeviceKind /*tag*/) { return {"cuda", "cpu"}; }

class Plan {
 public:
  Plan() = default;
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  virtual ~Plan() = default;

  // Transforms the whole batch. The buffers are aligned to `buffer_alignment`, and equal for a problem in place.
  // On a GPU it only enqueues: it may run during graph capture, so it must not allocate or wait.
  virtual void execute(const void* input, void* output, StreamHandle stream) = 0;

  // For a plan that works on memory of its own: copy both buffers there, and the output back. Neither is timed.
  virtual void stage(const void* /*input*/, const void* /*output*/) {}
  virtual void unstage(void* /*output*/) {}

  [[nodiscard]] virtual std::size_t workspace_bytes() const { return 0; }
  // The share of planning that went to loading a PTX module.
  [[nodiscard]] virtual std::optional<double> module_seconds() const { return std::nullopt; }
  // The kernels that the plan chose, where it has a choice. A change of this text explains a change of time.
  [[nodiscard]] virtual std::string route() const { return {}; }
};

// Of a plan that runs others in turn: those that have a route, joined by " + ".
std::string joined_routes(std::initializer_list<const Plan*> parts);

using PlanMaker = std::function<std::unique_ptr<Plan>(const Problem&)>;

// What each signal of a problem is convolved with, circularly.
struct ConvolutionFilter {
  std::vector<std::complex<double>> taps;  // at most a signal's length
  // The signals are blocks of one long input that overlap by one less than the taps. Each yields only the points
  // that did not wrap around, and those follow one another in the output.
  bool overlap_save = false;
};

struct Fusion;

struct Backend {
  std::string_view name;
  DeviceKind device = DeviceKind::cuda;
  bool runs_by_default = true;
  // Throws Unsupported or OutOfMemory where the case is to be skipped. Workloads are built from its transforms.
  PlanMaker plan;

  // `plan` is not asked for anything else.
  std::vector<std::string> families{"C2C"};
  bool has_half_precision = false;  // f16
  bool has_layouts = false;         // the simple ones

  // Replaces the pipeline of transform, multiplication and transform.
  std::function<std::unique_ptr<Plan>(const Problem&, const ConvolutionFilter&)> convolve{};
  // Runs before anything is measured, and throws UsageError if a user's file does not serve that problem.
  std::function<void(const Problem&)> check_user_files{};
  // Of an optional library. A result's context has it as NAME_version.
  std::string version{};

  bool has_bfloat16 = false;
  // Whatever core/axes.hpp can state: any pitch, a layout for each side, input that overlaps, and --axes.
  bool has_any_strides = false;
  // Called once before anything is timed, with every problem that `plan` or a workload will be asked for.
  // `card` is empty for the current device, and otherwise names one that need not be there.
  std::function<void(const std::vector<Problem>&, const std::string& card)> prepare{};
  // Replaces the pipeline of window, transform and squared magnitudes.
  PlanMaker spectrogram{};
  // Runs a list of workloads/fusion.hpp as one plan, whose output must not overlap its input.
  std::function<std::unique_ptr<Plan>(const Fusion&)> fuse{};
};

// The nine transforms and the workloads that are built from them. `with_walls` adds the cosine and sine transforms.
std::vector<std::string> library_families(bool with_walls = false);

// A PlanMaker for a plan class that is a template over float and double.
template <template <class> class TypedPlan>
std::unique_ptr<Plan> plan_in_precision(const Problem& problem) {
  if (problem.precision == Precision::f32) return std::make_unique<TypedPlan<float>>(problem);
  return std::make_unique<TypedPlan<double>>(problem);
}

bool is_offered(const Backend& backend, const Problem& problem);

// These throw Unsupported with the rule that the problem breaks.
void require_offered(const Backend& backend, const Problem& problem);
void require_powers_of_two(const Shape& shape, std::string_view context = "");

}  // namespace cufft_bench
