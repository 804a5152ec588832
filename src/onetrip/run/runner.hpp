// A job that is ready on a card.
#pragma once

#include "onetrip/failure.hpp"
#include "onetrip/jit/compiler.hpp"
#include "onetrip/planner/arguments.hpp"
#include "onetrip/run/clear.hpp"
#include "onetrip/run/memory.hpp"

namespace onetrip {

class Runner {
 public:
  // Loads the chain's kernels, and makes its tables. A general chain has no code.
  Runner(CompiledChain compiled, const Card& card, Taps taps);

  [[nodiscard]] Word workspace_bytes() const { return chain_.workspace_bytes; }
  [[nodiscard]] std::string description() const { return describe(chain_); }
  [[nodiscard]] bool has_cluster() const { return std::ranges::any_of(kernels_, &Kernel::has_cluster); }
  [[nodiscard]] bool fits_context() const { return std::ranges::all_of(kernels_, &Kernel::fits_context); }

  // The workspace is aligned to `workspace_alignment`.
  void enqueue(const Call& call, cudaStream_t stream) const;

  Tables tables;

 private:
  struct ReadyLink {
    std::size_t first_kernel;
    std::vector<WindowTables> windows;
  };

  Chain chain_;
  std::vector<Kernel> kernels_;
  std::vector<ReadyLink> links_;
  std::optional<CounterClearer> clearer_;
};

inline std::unique_ptr<Runner> run_general(const Job& job, const Card& card) {
  return std::make_unique<Runner>(CompiledChain{general_chain(job, card), {}}, card, job.taps);
}

}  // namespace onetrip
