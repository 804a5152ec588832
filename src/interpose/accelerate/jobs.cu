// The jobs as kernels. They are built into an image that the driver loads, since a module brings no CUDA runtime.
#include "interpose/accelerate/jobs.hpp"

#define KERNEL(name, Job)                                                                           \
  extern "C" __global__ void name(const cufft_bench::interpose::Job job) {                          \
    job(std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x, std::int64_t{gridDim.x} * blockDim.x); \
  }

KERNEL(fill, Fill)
KERNEL(mix_edges, MixEdges)
KERNEL(compare, Compare)
