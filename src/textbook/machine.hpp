// The textbook's steps over a whole batch in one precision: as loops on the CPU, or kernels on a card.
#pragma once

#include <memory>

#include "core/backend.hpp"
#include "core/memory.hpp"

namespace cufft_bench {

class Machine {
 public:
  explicit Machine(MemorySpace memory) : memory_(memory) {}
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  virtual ~Machine() = default;

  [[nodiscard]] const MemorySpace& memory() const { return memory_; }
  [[nodiscard]] virtual std::optional<double> module_seconds() const { return std::nullopt; }

  virtual void bit_reversal(const void* input, void* output, int log2_length, std::int64_t points,
                            StreamHandle stream) const = 0;
  virtual void butterfly(void* data, const void* twiddles, int log2_length, int stage, std::int64_t pairs,
                         StreamHandle stream) const = 0;
  virtual void transpose(const void* input, void* output, int log2_height, int log2_width, std::int64_t points,
                         StreamHandle stream) const = 0;
  // Every signal of `length` points by `spectrum`, point by point.
  virtual void multiply(void* data, const void* spectrum, std::int64_t length, std::int64_t points,
                        StreamHandle stream) const = 0;

 private:
  MemorySpace memory_;
};

std::unique_ptr<Machine> make_host_machine(Precision precision);
std::unique_ptr<Machine> make_runtime_machine(Precision precision);

inline std::unique_ptr<Machine> make_machine(DeviceKind device, Precision precision) {
  return device == DeviceKind::cpu ? make_host_machine(precision) : make_runtime_machine(precision);
}

}  // namespace cufft_bench
