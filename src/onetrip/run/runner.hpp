// A transform that is ready on a card.
#pragma once

#include "onetrip/failure.hpp"
#include "onetrip/jit/compiler.hpp"
#include "onetrip/planner/arguments.hpp"
#include "onetrip/run/kernel.hpp"
#include "onetrip/run/memory.hpp"

namespace onetrip {

class Runner {
 public:
  virtual ~Runner() = default;

  [[nodiscard]] virtual Word workspace_bytes() const = 0;
  [[nodiscard]] virtual std::string description() const = 0;
  // The workspace is aligned to `workspace_alignment`.
  virtual void enqueue(const Execution& execution, cudaStream_t stream) const = 0;

  [[nodiscard]] bool has_cluster() const { return std::ranges::any_of(kernels, &Kernel::has_cluster); }
  [[nodiscard]] bool fits_context() const { return std::ranges::all_of(kernels, &Kernel::fits_context); }

  std::vector<Kernel> kernels;
  Tables tables;
};

// Loads the route's kernels, and makes its tables.
std::unique_ptr<Runner> run_route(const Transform& transform, const CompiledRoute& compiled, const Card& card,
                                  Taps taps);

std::unique_ptr<Runner> run_general(const Transform& transform, const Card& card, Taps taps);

}  // namespace onetrip
