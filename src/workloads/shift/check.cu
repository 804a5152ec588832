#include "verify/every_signal.cuh"
#include "workloads/shift/check.hpp"

namespace cufft_bench {

template std::optional<std::int64_t> find_bad_signal_with<DirectCheck<ShiftedInput>>(const Problem&, const void*,
                                                                                     double, Queue);

}  // namespace cufft_bench
