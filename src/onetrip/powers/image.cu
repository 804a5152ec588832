// 2-D transforms that fit one block: the columns, a turn through shared memory, and the rows.
#include "fftmath/handover.hpp"
#include "onetrip/powers/block_fft.cuh"

namespace onetrip::powers {
namespace {

template <class Columns, class Rows>
__global__ __launch_bounds__(Columns::threads,
                             resident_blocks(Columns::threads,
                                             default_registers<Columns>)) void image_kernel(KernelArguments arguments) {
  wait_for_earlier_launch();
  using Turn = Handover<Columns, Rows, 1>;
  auto* shared = shared_points<typename Columns::Value>();
  typename Columns::Registers v;
  load_tile<Columns>(v, arguments.input,
                     matrix_column(load_column<Columns>(blockIdx.x), log2_of(Rows::length), log2_of(Columns::length)));
  prefetch_later_tile<Columns>(arguments);
  apply_sign(v, arguments.input_sign);
  transform_tile<Columns>(v, NoTwist{});

  __syncthreads();
  UNROLL
  for (int i = 0; i < Columns::points; ++i) shared[Turn::sent(0, threadIdx.x).slot + Turn::sent_step(i).slot] = v[i];
  __syncthreads();
  UNROLL
  for (int i = 0; i < Rows::points; ++i) v[i] = shared[Turn::received(threadIdx.x, i)];

  transform_tile<Rows, true>(v, NoTwist{});
  apply_scale(v, arguments);
  store_tile<Rows>(v, arguments.output, {store_column<Rows>(blockIdx.x) * Rows::length, 0});
}

template <class Real, int Side, int Points>
Kernel image(double cost) {
  using Columns = ColumnTile<Real, Side, Side, Points>;
  using Rows = TurningTile<Real, Side, Side, Points>;
  Kernel kernel = describe_tiles<Columns, Rows, 1>(image_kernel<Columns, Rows>, Design::image, cost);
  kernel.image_width = Side;
  kernel.shared_bytes =
      std::max<int>(kernel.shared_bytes, Handover<Columns, Rows, 1>::shared_points * sizeof(Complex<Real>));
  return kernel;
}

}  // namespace

std::vector<Kernel> image_kernels() {
  return {image<float, 16, 4>(1.1),    image<float, 32, 4>(1),     image<float, 64, 8>(1.01),
          image<float, 128, 32>(1.15), image<double, 16, 4>(1.05), image<double, 32, 8>(1.05),
          image<double, 64, 16>(1.02)};
}

}  // namespace onetrip::powers
