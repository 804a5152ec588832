#include "interpose/accelerate/check.hpp"

#include <cufft.h>

namespace cufft_bench::interpose {

// onetrip works on the side, and first, since cuFFT may destroy the input.
int run_both(const Substitute& substitute, bool mixes_edges, const Execution& execution, const Pool& pool) {
  const ExecCall& call = execution.call;
  const CUstream stream = execution.plan.stream;
  const Scratch ours(substitute.in_place() ? substitute.buffer_bytes() : substitute.output().bytes(), pool, stream);
  const Scratch spectrum(mixes_edges && !substitute.in_place() ? substitute.input().bytes() : 0, pool, stream);
  void* const input = substitute.in_place() ? ours.get() : mixes_edges ? spectrum.get() : call.input;
  require(input == call.input || copy(input, call.input, substitute.input().bytes(), stream), failed_stream);
  substitute.enqueue(input, ours.get(), mixes_edges, work_area_of(execution), pool, stream);
  const int status = call.on_cufft();
  if (status != CUFFT_SUCCESS) return status;

  double error = std::numeric_limits<double>::infinity();
  try {
    error = substitute.output().difference(ours.get(), call.output, pool, stream);
  } catch (const std::exception& failure) {
    // Not passed on, since cuFFT would then run the call again.
    std::fprintf(stderr, "fftlab: %s cannot be compared: %s\n", execution.what->decoded.name.c_str(), failure.what());
  }
  LedgerEntry& entry = *execution.what->entry;
  for (double worst = entry.worst_error; error > worst && !entry.worst_error.compare_exchange_weak(worst, error);) {
  }
  ++entry.checked_calls;
  return status;
}

}  // namespace cufft_bench::interpose
