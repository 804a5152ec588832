// Everything that the benchmark needs to measure one kind of problem. The transforms are one too.
#pragma once

#include <string_view>
#include <vector>

#include "verify/truth.hpp"
#include "workloads/fusion.hpp"

namespace cufft_bench {

struct Workload {
  // As --sizes takes them. A family has those of its rank.
  std::string_view default_sizes;
  // The transforms of the problem's size that one signal costs, which `gflops` counts.
  int transforms = 1;
  std::unique_ptr<Plan> (*plan)(const Backend&, const Problem&) = [](const Backend& backend, const Problem& problem) {
    return backend.plan(problem);
  };
  Truth truth;
  // False where a plan may work on memory of its own, which the transfers of --whole_cost would not reach.
  bool times_transfers = true;
  // What `plan` asks of a back end, which may prepare for it.
  std::vector<Problem> (*parts)(const Problem&) = [](const Problem& problem) { return std::vector{problem}; };
  // What it asks in their place of a back end that can `fuse`. None, if it asks that one for the parts too.
  std::vector<Fusion> (*fusions)(const Problem&) = [](const Problem&) { return std::vector<Fusion>{}; };
};

// Each is in the folder of its name.
Workload convolution_workload();
Workload spectrogram_workload();
Workload filter_workload();
Workload poisson_workload();
Workload shift_workload();

Workload workload_of(Kind kind);

// These ask the problem's workload.
std::vector<Shape> default_sizes(Kind kind, int rank);
std::unique_ptr<Plan> plan_case(const Backend& backend, const Problem& problem);
Reference reference_output(const Problem& problem);

}  // namespace cufft_bench
