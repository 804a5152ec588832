#include "timing/transfers.hpp"

#include "core/stopwatch.hpp"
#include "cuda/check.hpp"
#include "cuda/owners.hpp"
#include "timing/sampler.hpp"

namespace cufft_bench {

TransferTimes time_with_transfers(Device& device, const Problem& problem, Buffers& buffers,
                                  const Operation& operation) {
  const std::size_t input_bytes = problem.input().span_bytes();
  const std::size_t output_bytes = problem.output().span_bytes();
  const auto copy = [&](void* to, const void* from, std::size_t bytes) {
    CUDA_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, device.stream()));
  };
  const auto median_from = [&](Memory (*allocate)(std::size_t)) {
    const Memory input = allocate(input_bytes);
    const Memory output = allocate(output_bytes);
    buffers.restore();
    copy(input.get(), buffers.input(0), input_bytes);
    const Timer timer = device.make_timer(Timing::host, [&] {
      copy(buffers.input(0), input.get(), input_bytes);
      operation(buffers.input(0), buffers.output(0));
      copy(output.get(), buffers.output(0), output_bytes);
    });
    timer();
    // A gibibyte takes a good part of a second, so these get fewer samples than an execution does.
    std::vector<double> samples;
    for (const Stopwatch taken; samples.size() < 3 || taken.seconds() < 0.025;) samples.push_back(timer().seconds);
    return summarise(std::move(samples)).median;
  };
  return {.pageable_seconds = median_from(allocate_host), .pinned_seconds = median_from(cuda::allocate_mapped)};
}

}  // namespace cufft_bench
