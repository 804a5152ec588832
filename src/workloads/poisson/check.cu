#include "verify/every_signal.cuh"
#include "workloads/poisson/check.hpp"

namespace cufft_bench {

template void fill_with<SolvedPoisson>(const Problem&, void*, Queue);
template std::optional<std::int64_t> find_bad_signal_with<DirectCheck<SolvedPoisson>>(const Problem&, const void*,
                                                                                      double, Queue);

}  // namespace cufft_bench
