#include "verify/gather.hpp"

#include "cuda/for_each.cuh"
#include "cuda/memory_space.hpp"
#include "verify/stored.hpp"

namespace cufft_bench {
namespace {

struct GatherPoint {
  Output output;
  const std::int64_t* indices;
  Complex<double>* values;

  HOST_DEVICE void operator()(std::int64_t number) const { values[number] = output.at(indices[number]); }
};

}  // namespace

std::vector<Complex<double>> gather(const Problem& problem, const void* output, std::span<const std::int64_t> indices,
                                    Queue queue) {
  std::vector<Complex<double>> values(indices.size());
  const std::size_t bytes = std::span(values).size_bytes();
  const MemorySpace memory = memory_of(queue.device);
  const Memory uploaded = memory.upload(indices.data(), indices.size_bytes());
  const Memory gathered = memory.allocate(bytes);
  for_each_index(queue.device, std::ssize(indices), queue.stream,
                 GatherPoint{Output(problem, output), static_cast<const std::int64_t*>(uploaded.get()),
                             static_cast<Complex<double>*>(gathered.get())});
  memory.transfer(values.data(), gathered.get(), bytes);
  return values;
}

}  // namespace cufft_bench
