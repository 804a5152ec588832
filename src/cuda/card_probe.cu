#include "cuda/card.hpp"

namespace cufft_bench::cuda {
namespace {

__global__ void probe_kernel() {}

}  // namespace

cudaError_t load_a_kernel() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, probe_kernel);
}

}  // namespace cufft_bench::cuda
