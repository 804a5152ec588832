// Transform, multiply by a filter's spectrum and transform back, without leaving the block.
#include "onetrip/powers/block_fft.cuh"

namespace onetrip::powers {
namespace {

template <class Tile, int Registers>
__global__ __launch_bounds__(Tile::threads,
                             resident_blocks(Tile::threads,
                                             Registers)) void convolve_kernel(KernelArguments arguments) {
  wait_for_earlier_launch();
  using Value = typename Tile::Value;
  const BatchColumn row = column_of_batch<Tile>(arguments);
  const int rank = Tile::load_seat(threadIdx.x).rank;
  typename Tile::Registers v;
  load_tile<Tile>(v, arguments.input, {row.index * arguments.signal_pitch, 0});
  prefetch_later_tile<Tile>(arguments);
  transform_tile<Tile>(v, NoTwist{});

  // Every block reads the spectrum, so unlike the data it goes through L1.
  const auto* spectrum = static_cast<const Vector<typename Tile::Real>*>(arguments.spectrum) + rank;
  UNROLL
  for (int i = 0; i < Tile::points; ++i) {
    const auto weight = __ldg(spectrum + i * Tile::ranks);
    v[i] = conjugate(v[i] * Value{weight.x, weight.y});
  }
  transform_tile<Tile, true>(v, NoTwist{});

  apply_scale(v, arguments, -1);

  // Overlap-save drops the points that wrapped around.
  const int place = rank - (Tile::length - arguments.signal_pitch);
  Value* to = static_cast<Value*>(arguments.output) + row.index * arguments.signal_pitch + place;
  UNROLL
  for (int i = 0; i < Tile::points; ++i) {
    if (row.exists && place + i * Tile::ranks >= 0) to[i * Tile::ranks] = v[i];
  }
}

// The second transform uses the twiddles of the first again, which takes more registers.
template <class Real, int Length, int Rows, int Points, int Registers>
Kernel convolve() {
  using Tile = RowTile<Real, Length, Rows, Points>;
  Kernel kernel = describe_tile<Tile>(convolve_kernel<Tile, Registers>, Design::convolve, Part::whole, 1);
  kernel.kind = Kind::convolve;
  return kernel;
}

}  // namespace

// With one kernel for each length, the planner needs no costs. The engine is faster on longer rows.
std::vector<Kernel> convolve_kernels() {
  return {
      convolve<float, 64, 8, 8, 48>(),      convolve<float, 128, 8, 16, 72>(),   convolve<float, 256, 4, 16, 72>(),
      convolve<float, 512, 1, 8, 56>(),     convolve<float, 1024, 1, 16, 72>(),  convolve<float, 2048, 1, 16, 72>(),
      convolve<float, 4096, 1, 16, 80>(),

      convolve<double, 256, 4, 16, 136>(),  convolve<double, 512, 2, 16, 144>(), convolve<double, 1024, 1, 16, 136>(),
      convolve<double, 2048, 1, 16, 128>(), convolve<double, 4096, 1, 16, 128>()};
}

}  // namespace onetrip::powers
