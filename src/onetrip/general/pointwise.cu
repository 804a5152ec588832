#include "onetrip/general/kernel.hpp"
#include "onetrip/kernels/early_start.cuh"
#include "onetrip/kernels/pointwise.hpp"

namespace onetrip::general {
namespace {

template <class Real>
__global__ __launch_bounds__(pointwise_threads) void pointwise_kernel(
    const __grid_constant__ TabledArguments arguments) {
  wait_for_earlier_launch();
  run_pointwise<points_of_thread(2 * sizeof(Real), true), Real, Word, std::uint64_t>(
      arguments.table, arguments, arguments.terms, blockIdx.x, threadIdx.x);
}

}  // namespace

const void* pointwise_kernel_for(bool doubles) {
  return reinterpret_cast<const void*>(doubles ? pointwise_kernel<double> : pointwise_kernel<float>);
}

}  // namespace onetrip::general
