// What NVRTC compiles, with an ExpressionTable in ONETRIP_EXPRESSIONS. That is the engine's kernel if there is a
// Program, and otherwise a pointwise one.
#ifdef ONETRIP_PROGRAM
#include "onetrip/kernels/kernel.cuh"
#else
#include "onetrip/kernels/early_start.cuh"
#include "onetrip/kernels/pointwise.hpp"

namespace onetrip {

template <int Count, bool Doubles, bool Wide>
__device__ __forceinline__ void run_compiled(const PointwiseArguments& arguments) {
  run_pointwise<Count, typename Either<Doubles, float, double>::Type, typename Either<Wide, int, Word>::Type,
                typename Either<Wide, unsigned, std::uint64_t>::Type>(compiled_table, arguments, max_terms, blockIdx.x,
                                                                      threadIdx.x);
}

extern "C" __global__ __launch_bounds__(pointwise_threads) void onetrip_kernel(
    const __grid_constant__ PointwiseArguments arguments) {
  wait_for_earlier_launch();
  run_compiled<ONETRIP_POINTWISE>(arguments);
}

}  // namespace onetrip
#endif
