// One pass of a long transform in one launch (see fftmath/passes.hpp).
#include "onetrip/powers/block_fft.cuh"

namespace onetrip::powers {
namespace {

template <class Tile, int Registers>
__global__ __launch_bounds__(Tile::threads,
                             resident_blocks(Tile::threads,
                                             Registers)) void first_pass_kernel(KernelArguments arguments) {
  wait_for_earlier_launch();
  constexpr int log2_height = log2_of(Tile::length);
  const int log2_width = arguments.log2_length - log2_height;

  typename Tile::Registers v;
  load_tile<Tile>(v, arguments.input, matrix_column(load_column<Tile>(blockIdx.x), log2_width, log2_height));
  apply_sign(v, arguments.input_sign);
  transform_tile<Tile>(v, NoTwist{});
  store_tile<Tile>(v, arguments.output,
                   first_pass_row(store_column<Tile>(blockIdx.x), log2_width, log2_height, arguments.log2_middle));
}

template <class Tile, int Registers>
__global__ __launch_bounds__(Tile::threads,
                             resident_blocks(Tile::threads,
                                             Registers)) void later_pass_kernel(KernelArguments arguments) {
  wait_for_earlier_launch();
  constexpr int log2_height = log2_of(Tile::length);
  const BatchColumn column = column_of_batch<Tile>(arguments);
  const Strand strand = matrix_column(column.index, arguments.log2_done, log2_height);

  typename Tile::Registers v;
  load_tile<Tile>(v, arguments.input, strand);
  transform_tile<Tile>(v, column_twist<typename Tile::Real>(column.index & arguments.twist_mask, arguments.log2_done));
  apply_scale(v, arguments);
  if (column.exists) store_tile<Tile>(v, arguments.output, strand);
}

template <class Real, int Length, int Columns, int Points>
void add_passes(std::vector<Kernel>& kernels, double first_cost, double later_cost) {
  using First = TurningTile<Real, Length, Columns, Points>;
  using Later = ColumnTile<Real, Length, Columns, Points>;
  constexpr int registers = default_registers<First>;
  kernels.push_back(describe_tile<First>(first_pass_kernel<First, registers>, Design::pass, Part::first, first_cost));
  kernels.push_back(describe_tile<Later>(later_pass_kernel<Later, registers>, Design::pass, Part::later, later_cost));
}

}  // namespace

// Columns that span 128 bytes run near the ceiling. Narrower tiles serve small batches and small cards.
std::vector<Kernel> pass_kernels() {
  std::vector<Kernel> kernels;
  add_passes<float, 64, 8, 8>(kernels, 1.05, 1.3);
  add_passes<float, 128, 4, 8>(kernels, 1.10, 1.53);
  add_passes<float, 256, 4, 8>(kernels, 1.07, 1.47);
  add_passes<float, 256, 16, 16>(kernels, 1.03, 1.13);
  add_passes<float, 512, 4, 16>(kernels, 1.11, 1.37);
  add_passes<float, 512, 8, 16>(kernels, 1.07, 1.19);
  add_passes<float, 512, 16, 32>(kernels, 1.02, 1.13);
  add_passes<float, 1024, 8, 32>(kernels, 1.10, 1.15);
  add_passes<float, 1024, 16, 32>(kernels, 1.02, 1.10);
  add_passes<float, 2048, 8, 32>(kernels, 1.16, 1.35);

  add_passes<double, 64, 4, 8>(kernels, 1.05, 1.33);
  add_passes<double, 128, 4, 8>(kernels, 1.05, 1.29);
  add_passes<double, 256, 2, 8>(kernels, 1.11, 1.41);
  add_passes<double, 256, 8, 16>(kernels, 1.03, 1.13);
  add_passes<double, 512, 4, 8>(kernels, 1.07, 1.13);
  add_passes<double, 512, 8, 16>(kernels, 1.01, 1.12);
  add_passes<double, 1024, 4, 16>(kernels, 1.08, 1.16);
  add_passes<double, 1024, 8, 32>(kernels, 1.04, 1.21);
  add_passes<double, 2048, 4, 16>(kernels, 1.19, 1.34);
  return kernels;
}

}  // namespace onetrip::powers
