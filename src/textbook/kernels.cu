// The textbook's kernels. The runtime launches them from this file's object code, and the Driver API from its PTX.
#include "cuda/launch.cuh"
#include "fftmath/textbook.hpp"
#include "textbook/kernels.hpp"

namespace cufft_bench {
namespace {

// One point for each thread would leave too few loads in flight, and flatter whatever is compared with this.
template <class Value>
__device__ void multiply_points(Value* data, const Value* spectrum, std::int64_t length, std::int64_t points) {
  const std::int64_t first = std::int64_t{blockIdx.x} * textbook_block * multiply_points_per_thread + threadIdx.x;
  Value values[multiply_points_per_thread];
  UNROLL
  for (int i = 0; i < multiply_points_per_thread; ++i) values[i] = data[min(first + i * textbook_block, points - 1)];
  UNROLL
  for (int i = 0; i < multiply_points_per_thread; ++i) {
    const std::int64_t point = first + i * textbook_block;
    if (point < points) data[point] = values[i] * spectrum[point % length];
  }
}

}  // namespace

// C linkage gives the names that a module is searched for.
#define DEFINE_KERNELS(SUFFIX, Value)                                                                                \
  extern "C" __global__ void bit_reversal_##SUFFIX(const Value* input, Value* output, int log2_length,               \
                                                   std::int64_t points) {                                            \
    const std::int64_t point = cuda::thread_index();                                                                 \
    if (point < points) bit_reversal_step(input, output, log2_length, point);                                        \
  }                                                                                                                  \
  extern "C" __global__ void butterfly_##SUFFIX(Value* data, const Value* twiddles, int log2_length, int stage,      \
                                                std::int64_t pairs) {                                                \
    const std::int64_t pair = cuda::thread_index();                                                                  \
    if (pair < pairs) butterfly_step(data, twiddles, log2_length, stage, pair);                                      \
  }                                                                                                                  \
  extern "C" __global__ void transpose_##SUFFIX(const Value* input, Value* output, int log2_height, int log2_width,  \
                                                std::int64_t points) {                                               \
    const std::int64_t point = cuda::thread_index();                                                                 \
    if (point < points) transpose_step(input, output, log2_height, log2_width, point);                               \
  }                                                                                                                  \
  extern "C" __global__ void multiply_##SUFFIX(Value* data, const Value* __restrict__ spectrum, std::int64_t length, \
                                               std::int64_t points) {                                                \
    multiply_points(data, spectrum, length, points);                                                                 \
  }

DEFINE_KERNELS(f32, Complex<float>)
DEFINE_KERNELS(f64, Complex<double>)

const void* textbook_entry(TextbookKernel kernel, Precision precision) {
  const auto entry = [precision](auto* single, auto* twice) {
    return precision == Precision::f32 ? reinterpret_cast<const void*>(single) : reinterpret_cast<const void*>(twice);
  };
  switch (kernel) {
    case TextbookKernel::bit_reversal: return entry(bit_reversal_f32, bit_reversal_f64);
    case TextbookKernel::butterfly: return entry(butterfly_f32, butterfly_f64);
    case TextbookKernel::transpose: return entry(transpose_f32, transpose_f64);
    case TextbookKernel::multiply: break;
  }
  return entry(multiply_f32, multiply_f64);
}

}  // namespace cufft_bench
