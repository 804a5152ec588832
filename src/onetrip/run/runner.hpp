// A route that is ready on a card.
#pragma once

#include <functional>

#include "onetrip/failure.hpp"
#include "onetrip/planner/operands.hpp"
#include "onetrip/run/gpu.hpp"

namespace onetrip {

class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  [[nodiscard]] virtual Word workspace_bytes() const = 0;
  [[nodiscard]] virtual std::string description() const = 0;
  // The workspace is aligned to `workspace_alignment`.
  virtual void enqueue(const Execution& execution, cudaStream_t stream) const = 0;
};

// Clusters of more than 8 blocks are an option that not every card or partition of one has.
struct ClusterTooLarge : Failure {
  ClusterTooLarge() : Failure(ONETRIP_UNSUPPORTED, "the card cannot hold the route's cluster") {}
};

// Makes the runner of the plain transform that computes a long filter's spectrum.
using RunnerMaker = std::function<std::unique_ptr<Runner>(const Transform&)>;

// Compiles the route's kernels, or takes them from the cache, and makes its tables.
std::unique_ptr<Runner> run_route(const Transform& transform, Route route, const Card& card, Taps taps,
                                  const RunnerMaker& make_runner);

// One for each launch of each share.
std::vector<std::string> machine_code_of(const Route& route, const Card& card);

}  // namespace onetrip
