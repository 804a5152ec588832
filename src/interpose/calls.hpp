// cuFFT's calls as plain data: what a preloaded library hands to its module.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>

namespace cufft_bench::interpose {

// A process can hold two versions of cuFFT, and each numbers its own plans.
struct PlanId {
  const void* library;
  int handle;

  auto operator<=>(const PlanId&) const = default;
};

struct SideCall {
  bool embedded = false;
  std::array<std::int64_t, 3> embedding{};
  std::int64_t stride = 1;
  std::int64_t distance = 1;

  auto operator<=>(const SideCall&) const = default;
};

// In place of a cufftType, for the functions of cufftXt.h.
inline constexpr int any_type = 0;
inline constexpr int descriptors = -1;

// Any of the planning functions, in the terms of the most general.
struct PlanCall {
  int rank = 1;
  std::array<std::int64_t, 3> lengths{};
  SideCall input{};
  SideCall output{};
  std::int64_t batch = 1;
  int type = any_type;
  std::array<int, 3> data_types{};  // with any_type: the cudaDataType of input, output and execution
  bool has_free_strides = false;    // which no embedding can state

  auto operator<=>(const PlanCall&) const = default;
};

// What cuFFT took for a plan.
struct PlanCost {
  std::size_t work_bytes = 0;
  std::int64_t nanoseconds = 0;
};

enum class Setting : std::uint8_t {
  stream,
  work_area,
  auto_allocation,
  work_area_policy,
  callback,
  no_callback,
  several_gpus,
  distributed,
  property
};

struct ExecCall {
  int type;
  void* input;
  void* output;
  int direction;
  int (*real)(const void* closure, void* input, void* output);
  int (*real_setter)(const void* closure, Setting setting, void* value);
  const void* closure;

  // Returns a cufftResult.
  [[nodiscard]] int on_cufft() const { return real(closure, input, output); }
  // The same plan on other data.
  [[nodiscard]] int on_cufft(void* source, void* target) const { return real(closure, source, target); }
  // Sets the plan's stream or work area, unheard by the listener.
  [[nodiscard]] int set(Setting setting, void* value) const { return real_setter(closure, setting, value); }
};

// It hears of plans and settings only once cuFFT has accepted them.
class Listener {
 public:
  virtual void planned(PlanId id, const PlanCall& call, PlanCost cost) noexcept = 0;
  virtual void changed(PlanId id, Setting setting, std::uintptr_t value) noexcept = 0;
  virtual int execute(PlanId id, const ExecCall& call) noexcept = 0;
  virtual void forget(PlanId id) noexcept = 0;
  // After a call that is slow anyway.
  virtual void catch_up() noexcept {}

 protected:
  ~Listener() = default;
};

}  // namespace cufft_bench::interpose

// A module's only export. It is null where the module cannot work.
extern "C" cufft_bench::interpose::Listener* fftlab_listener();
