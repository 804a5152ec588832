// Shift2D has no transform in it. Its plans are back ends of their own, in backends/shift.cpp.
#include "workloads/workload.hpp"

#include "workloads/shift/check.hpp"

namespace cufft_bench {

Workload shift_workload() {
  // Widths that are no multiple of a pitch's alignment too.
  return {.default_sizes = "64x64..8192x8192,100x100,1001x1001,3001x3001,8191x8191",
          .transforms = 0,
          .truth = {.fill_input = fill_with<Input>,
                    .reference = reference_from<ShiftedInput>,
                    .find_bad_signal = find_bad_signal_with<DirectCheck<ShiftedInput>>,
                    .tolerance = [](const Problem& /*problem*/) { return 0.0; }},
          .times_transfers = false};
}

}  // namespace cufft_bench
