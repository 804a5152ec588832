#include "verify/every_signal.cuh"
#include "workloads/spectrogram/check.hpp"

namespace cufft_bench {

template std::optional<std::int64_t> find_bad_signal_with<Autocorrelation>(const Problem&, const void*, double, Queue);

}  // namespace cufft_bench
