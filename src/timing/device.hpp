// What measuring needs from a GPU or the CPU. Operations take effect in the order of their calls.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "core/backend.hpp"
#include "core/memory.hpp"
#include "timing/measurement.hpp"
#include "timing/method.hpp"
#include "verify/truth.hpp"

namespace cufft_bench {

struct Reading {
  double seconds = 0;
  bool ungated = false;
};

// Runs its work once, waits for it, and says how long it took.
using Timer = std::function<Reading()>;

// Keys and values for a result's context.
using Facts = std::vector<std::pair<std::string, std::variant<std::string, std::int64_t, double, bool>>>;

class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] virtual DeviceKind kind() const = 0;
  [[nodiscard]] virtual Facts facts() const = 0;
  [[nodiscard]] virtual Conditions conditions() const = 0;
  // The energy used since some moment in the past, where there is a counter. Any thread may ask.
  [[nodiscard]] virtual std::optional<double> joules() const = 0;
  // False after an error that the device cannot recover from.
  [[nodiscard]] virtual bool usable() const = 0;

  [[nodiscard]] virtual StreamHandle stream() const = 0;
  [[nodiscard]] Queue queue() const { return {kind(), stream()}; }
  virtual void synchronize() = 0;
  virtual Timer make_timer(Timing timing, std::function<void()> work) = 0;
  virtual void empty_cache() = 0;

  virtual Memory allocate(std::size_t bytes) = 0;
  // Sets every value to NaN.
  virtual void poison(void* data, std::size_t bytes) = 0;
  // Reads and writes `bytes` as fast as the device can, also where `from` is `to`.
  virtual void copy(const void* from, void* to, std::size_t bytes) = 0;
};

std::unique_ptr<Device> make_cpu_device();

// Throws UsageError if that card cannot be used.
std::unique_ptr<Device> make_cuda_device(int ordinal);

}  // namespace cufft_bench
