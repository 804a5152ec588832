// What a back end is: something that turns a Problem into a Plan.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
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

  [[nodiscard]] virtual std::size_t workspace_bytes() const { return 0; }
};

struct Backend {
  std::string_view name;
  DeviceKind device = DeviceKind::cuda;
  bool runs_by_default = true;
  // Throws Unsupported or OutOfMemory where the case is to be skipped.
  std::function<std::unique_ptr<Plan>(const Problem&)> plan;
  // Of an optional library. A result's context has it as NAME_version.
  std::string version{};
};

// A Backend::plan for a plan class that is a template over float and double.
template <template <class> class TypedPlan>
std::unique_ptr<Plan> plan_in_precision(const Problem& problem) {
  if (problem.precision == Precision::f32) return std::make_unique<TypedPlan<float>>(problem);
  return std::make_unique<TypedPlan<double>>(problem);
}

// Every back end that was built. A device's first is the library that its others are compared with.
// CMake writes this function from its list of back ends: it calls NAME_backend() of each file NAME.
std::vector<Backend> all_backends();

// Throws Unsupported for any other length.
void require_power_of_two(const Problem& problem);

}  // namespace cufft_bench
