#include "workloads/workload.hpp"

#include "workloads/poisson/check.hpp"
#include "workloads/poisson/plan.hpp"

namespace cufft_bench {

Workload poisson_workload() {
  return {.default_sizes = "65x65,129x129,257x257,513x513,1025x1025,2049x2049,4097x4097",
          .transforms = 1,  // two real ones
          .plan = plan_poisson,
          .truth = {fill_with<SolvedPoisson>, reference_from<SolvedPoisson>,
                    find_bad_signal_with<DirectCheck<SolvedPoisson>>},
          .parts = poisson_transforms,
          .fusions = poisson_fusions};
}

}  // namespace cufft_bench
