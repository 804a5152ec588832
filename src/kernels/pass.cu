// One pass of a long transform in one launch (see fftmath/passes.hpp).
#include "kernels/block_fft.cuh"

namespace cufft_bench {
namespace {

template <class Tile, int Registers>
__global__ __launch_bounds__(Tile::threads, resident_blocks(Tile::threads, Registers)) void first_pass_kernel(
    KernelArguments arguments) {
  constexpr int log2_height = log2_of(Tile::length);
  const int log2_width = arguments.log2_length - log2_height;

  typename Tile::Registers v;
  load_tile<Tile>(v, arguments.input, matrix_column(load_column<Tile>(blockIdx.x), log2_width, log2_height));
  apply_sign(v, arguments.sign);
  transform_tile<Tile>(v, NoTwist{});
  store_tile<Tile>(v, arguments.output,
                   first_pass_row(store_column<Tile>(blockIdx.x), log2_width, log2_height, arguments.log2_middle));
}

template <class Tile, int Registers>
__global__ __launch_bounds__(Tile::threads, resident_blocks(Tile::threads, Registers)) void later_pass_kernel(
    KernelArguments arguments) {
  constexpr int log2_height = log2_of(Tile::length);
  const std::int64_t column = load_column<Tile>(blockIdx.x);
  const Strand strand = matrix_column(column, arguments.log2_done, log2_height);

  typename Tile::Registers v;
  load_tile<Tile>(v, arguments.input, strand);
  transform_tile<Tile>(v, column_twist<typename Tile::Real>(column, arguments.log2_done));
  apply_sign(v, arguments.log2_done + log2_height == arguments.log2_length ? arguments.sign : 1);
  store_tile<Tile>(v, arguments.output, strand);
}

template <class Real, int Length, int Columns, int Points>
Kernel first(double cost) {
  using Tile = TurningTile<Real, Length, Columns, Points>;
  return describe_tile<Tile>(first_pass_kernel<Tile, default_registers<Tile>>, Family::pass, Role::first, cost);
}

template <class Real, int Length, int Columns, int Points>
Kernel later(double cost) {
  using Tile = ColumnTile<Real, Length, Columns, Points>;
  return describe_tile<Tile>(later_pass_kernel<Tile, default_registers<Tile>>, Family::pass, Role::later, cost);
}

}  // namespace

std::vector<Kernel> pass_kernels() {
  return {
      first<float, 128, 4, 8>(1.5),      later<float, 128, 4, 8>(1.5),
      first<float, 256, 4, 8>(1.4),      later<float, 256, 4, 8>(1.5),
      first<float, 256, 16, 16>(1.04),   later<float, 256, 16, 16>(1.06),
      first<float, 512, 4, 16>(1.3),     later<float, 512, 4, 16>(1.4),
      first<float, 512, 8, 16>(1.1),     later<float, 512, 8, 16>(1.2),
      first<float, 512, 16, 32>(1.04),   later<float, 512, 16, 32>(1.07),
      first<float, 1024, 8, 32>(1.12),   later<float, 1024, 8, 32>(1.2),
      first<float, 1024, 16, 32>(1.06),  later<float, 1024, 16, 32>(1.1),
      first<float, 2048, 8, 32>(1.2),    later<float, 2048, 8, 32>(1.3),

      first<double, 64, 4, 8>(1.3),      later<double, 64, 4, 8>(1.3),
      first<double, 128, 4, 8>(1.2),     later<double, 128, 4, 8>(1.3),
      first<double, 256, 2, 8>(1.4),     later<double, 256, 2, 8>(1.5),
      first<double, 256, 8, 16>(1.04),   later<double, 256, 8, 16>(1.06),
      first<double, 512, 4, 8>(1.12),    later<double, 512, 4, 8>(1.2),
      first<double, 512, 8, 16>(1.04),   later<double, 512, 8, 16>(1.07),
      first<double, 1024, 4, 16>(1.12),  later<double, 1024, 4, 16>(1.2),
      first<double, 1024, 8, 32>(1.08),  later<double, 1024, 8, 32>(1.12),
      first<double, 2048, 4, 16>(1.2),   later<double, 2048, 4, 16>(1.3),
  };
}

}  // namespace cufft_bench
