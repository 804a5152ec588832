#include "verify/every_signal.cuh"
#include "workloads/convolution/check.hpp"

namespace cufft_bench {

template std::optional<std::int64_t> find_bad_signal_with<DirectCheck<DirectConvolution>>(const Problem&, const void*,
                                                                                          double, Queue);

}  // namespace cufft_bench
