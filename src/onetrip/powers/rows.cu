// Transforms that fit one block: read once, transform in registers and shared memory, write once.
#include "onetrip/powers/block_fft.cuh"

namespace onetrip::powers {
namespace {

template <class Tile, int Registers>
__global__ __launch_bounds__(Tile::threads,
                             resident_blocks(Tile::threads, Registers)) void rows_kernel(KernelArguments arguments) {
  wait_for_earlier_launch();
  constexpr int log2_width = log2_of(Tile::length);
  const BatchColumn row = column_of_batch<Tile>(arguments);
  typename Tile::Registers v;
  load_tile<Tile>(v, arguments.input, {row.index * Tile::length, 0});
  prefetch_later_tile<Tile>(arguments);
  apply_sign(v, arguments.input_sign);
  transform_tile<Tile>(v, NoTwist{});
  apply_scale(v, arguments);
  // The rows of an image are the first pass of its transform. In 1-D, each stays in its place.
  const Strand place = first_pass_row(row.index, arguments.log2_length - log2_width, log2_width, arguments.log2_middle);
  if (row.exists) store_tile<Tile>(v, arguments.output, place);
}

// Signals so short that one thread holds all of one. Reading them directly would not coalesce, so each warp moves
// its 32 signals through shared memory, with one point of padding after each.
template <class Real, int Length, int Threads>
__global__ __launch_bounds__(Threads) void short_rows_kernel(KernelArguments arguments) {
  wait_for_earlier_launch();
  using Value = Complex<Real>;
  const int lane = threadIdx.x % 32;
  const int first_thread = threadIdx.x - lane;
  const std::int64_t first = (static_cast<std::int64_t>(blockIdx.x) * Threads + first_thread) * Length + lane;
  const std::int64_t remaining = arguments.points - first;
  Value* own = shared_points<Value>() + threadIdx.x * (Length + 1);
  Value* moved = shared_points<Value>() + first_thread * (Length + 1) + lane + lane / Length;
  constexpr int moved_step = 32 + 32 / Length;

  Value v[Length] = {};
  UNROLL
  for (int i = 0; i < Length; ++i) {
    if (32 * i < remaining) v[i] = load_point(static_cast<const Value*>(arguments.input) + first + 32 * i);
  }
  UNROLL
  for (int i = 0; i < Length; ++i) moved[i * moved_step] = v[i];
  __syncwarp();
  UNROLL
  for (int i = 0; i < Length; ++i) v[i] = own[i];

  apply_sign(v, arguments.input_sign);
  register_fft<Length>(v, NoTwist{});
  apply_scale(v, arguments);

  UNROLL
  for (int i = 0; i < Length; ++i) own[i] = v[i];
  __syncwarp();
  UNROLL
  for (int i = 0; i < Length; ++i) {
    if (32 * i < remaining) static_cast<Value*>(arguments.output)[first + 32 * i] = moved[i * moved_step];
  }
}

template <class Real, int Length, int Rows, int Points>
Kernel rows(double cost) {
  using Tile = RowTile<Real, Length, Rows, Points>;
  Kernel kernel = describe_tile<Tile>(rows_kernel<Tile, default_registers<Tile>>, Design::rows, Part::whole, cost);
  kernel.reorders_rows = true;
  return kernel;
}

template <class Real, int Length, int Threads>
Kernel short_rows(double cost) {
  Kernel kernel = describe_tile<RowTile<Real, Length, Threads, Length>>(short_rows_kernel<Real, Length, Threads>,
                                                                        Design::rows, Part::whole, cost);
  kernel.shared_bytes = Threads * (Length + 1) * sizeof(Complex<Real>);
  return kernel;
}

}  // namespace

std::vector<Kernel> row_kernels() {
  return {
      short_rows<float, 2, 256>(1),    short_rows<float, 4, 128>(1),   short_rows<float, 8, 64>(1),
      short_rows<float, 16, 32>(1),    rows<float, 16, 16, 4>(1.13),   rows<float, 32, 16, 4>(1),
      rows<float, 64, 8, 4>(1),        rows<float, 128, 4, 4>(1),      rows<float, 256, 2, 4>(1),
      rows<float, 512, 1, 8>(1),       rows<float, 1024, 1, 8>(1),     rows<float, 2048, 1, 16>(1),
      rows<float, 4096, 1, 16>(1),     rows<float, 8192, 1, 32>(1.02), rows<float, 16384, 1, 32>(1.09),

      short_rows<double, 2, 128>(1),   short_rows<double, 4, 64>(1),   short_rows<double, 8, 32>(1),
      rows<double, 16, 16, 4>(1),      rows<double, 32, 8, 4>(1),      rows<double, 64, 4, 4>(1),
      rows<double, 128, 2, 4>(1),      rows<double, 256, 1, 4>(1),     rows<double, 512, 1, 8>(1),
      rows<double, 1024, 1, 8>(1),     rows<double, 2048, 1, 8>(1),    rows<double, 4096, 1, 16>(1.02),
      rows<double, 8192, 1, 32>(1.13),
  };
}

}  // namespace onetrip::powers
