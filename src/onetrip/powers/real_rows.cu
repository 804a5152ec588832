// R2C and C2R that fit one block: the rows kernel at half the length, and one more exchange (see fftmath/real.hpp).
#include "fftmath/real.hpp"
#include "onetrip/powers/block_fft.cuh"

namespace onetrip::powers {
namespace {

// A row holds bin M too. The padding spreads short rows over all banks.
template <class Tile>
inline constexpr int mirror_pitch = Tile::length + std::min(Tile::ranks, Tile::banks);

// Replaces each bin k by combine(bin k, bin M - k, twiddle). The thread of rank 0 brings bin M as `last`.
template <class Tile, class Combine>
__device__ __forceinline__ void combine_with_mirror(typename Tile::Registers& v, typename Tile::Value last,
                                                    const Combine& combine) {
  using Real = typename Tile::Real;
  const Seat own = Tile::load_seat(threadIdx.x);
  auto* row = shared_points<Complex<Real>>() + own.column * mirror_pitch<Tile>;
  UNROLL
  for (int i = 0; i < Tile::points; ++i) row[own.rank + i * Tile::ranks] = v[i];
  if (own.rank == 0) row[Tile::length] = last;
  const Complex<Real> base = root<2 * Tile::points>(own.rank * (Real{0.5} / Tile::length));
  __syncthreads();
  // Half the points on, the twiddle is -i times this one.
  unrolled<Tile::points / 2>([&](auto point) {
    constexpr int i = decltype(point)::value;
    constexpr int j = i + Tile::points / 2;
    constexpr auto step = complex_cast<Real>(root<4>(0.5 * i / Tile::points));
    const Complex<Real> w = i == 0 ? base : base * step;
    v[i] = combine(v[i], row[Tile::length - own.rank - i * Tile::ranks], w);
    v[j] = combine(v[j], row[Tile::length - own.rank - j * Tile::ranks], times_minus_i(w));
  });
}

// Real data that starts at an odd element cannot move in pairs.
template <class Tile>
__device__ __forceinline__ bool holds_aligned_pairs(const void* reals) {
  return reinterpret_cast<std::uintptr_t>(reals) % sizeof(typename Tile::Value) == 0;
}

template <class Tile>
__device__ __forceinline__ std::int64_t first_real(const KernelArguments& arguments, BatchColumn row) {
  return 2 * (row.index * arguments.signal_pitch + Tile::load_seat(threadIdx.x).rank);
}

template <class Tile, int Registers>
__global__ __launch_bounds__(Tile::threads,
                             resident_blocks(Tile::threads, Registers)) void r2c_kernel(KernelArguments arguments) {
  wait_for_earlier_launch();
  using Value = typename Tile::Value;
  const BatchColumn row = column_of_batch<Tile>(arguments);
  typename Tile::Registers v;
  if (holds_aligned_pairs<Tile>(arguments.input)) {
    load_tile<Tile>(v, arguments.input, {row.index * arguments.signal_pitch, 0});
  } else {
    const auto* from = static_cast<const typename Tile::Real*>(arguments.input) + first_real<Tile>(arguments, row);
    UNROLL
    for (int i = 0; i < Tile::points; ++i) v[i] = {from[2 * i * Tile::ranks], from[2 * i * Tile::ranks + 1]};
  }
  prefetch_later_tile<Tile>(arguments);
  transform_tile<Tile>(v, NoTwist{});
  Value last[]{{v[0].re - v[0].im, 0}};
  __syncthreads();
  combine_with_mirror<Tile>(v, v[0], [](Value own, Value mirror, Value w) { return untangle(own, mirror, w); });
  if (!row.exists) return;
  apply_scale(v, arguments);
  apply_scale(last, arguments);
  const std::int64_t first = row.index * (Tile::length + 1);
  store_tile<Tile>(v, arguments.output, {first, 0});
  if (Tile::store_seat(threadIdx.x).rank == 0) static_cast<Value*>(arguments.output)[first + Tile::length] = last[0];
}

template <class Tile, int Registers>
__global__ __launch_bounds__(Tile::threads,
                             resident_blocks(Tile::threads, Registers)) void c2r_kernel(KernelArguments arguments) {
  wait_for_earlier_launch();
  using Value = typename Tile::Value;
  const BatchColumn row = column_of_batch<Tile>(arguments);
  const std::int64_t first = row.index * (Tile::length + 1);
  typename Tile::Registers v;
  load_tile<Tile>(v, arguments.input, {first, 0});
  Value last{};
  // Like NumPy, it ignores the imaginary parts of the first and the last bin.
  if (Tile::load_seat(threadIdx.x).rank == 0) {
    last.re = load_point(static_cast<const Value*>(arguments.input) + first + Tile::length).re;
    v[0].im = 0;
  }
  prefetch_later_tile<Tile>(arguments);
  apply_sign(v, -arguments.input_sign);
  combine_with_mirror<Tile>(v, last, [](Value own, Value mirror, Value w) { return tangle_conjugate(own, mirror, w); });
  transform_tile<Tile, true>(v, NoTwist{});
  apply_scale(v, arguments, -1);
  if (!row.exists) return;
  if (holds_aligned_pairs<Tile>(arguments.output)) {
    store_tile<Tile>(v, arguments.output, {row.index * arguments.signal_pitch, 0});
  } else {
    auto* to = static_cast<typename Tile::Real*>(arguments.output) + first_real<Tile>(arguments, row);
    UNROLL
    for (int i = 0; i < Tile::points; ++i) to[2 * i * Tile::ranks] = v[i].re, to[2 * i * Tile::ranks + 1] = v[i].im;
  }
}

// `HalfLength` is that of the complex transform.
template <class Real, int HalfLength, int Rows, int Points, int Registers = 0>
void add_real(std::vector<Kernel>& kernels) {
  using Tile = RowTile<Real, HalfLength, Rows, Points>;
  constexpr int registers = Registers > 0 ? Registers : default_registers<Tile>;
  for (const Kind kind : {Kind::r2c, Kind::c2r}) {
    Kernel kernel = describe_tile<Tile>(kind == Kind::r2c ? r2c_kernel<Tile, registers> : c2r_kernel<Tile, registers>,
                                        Design::real, Part::whole, 1);
    kernel.kind = kind;
    kernel.shared_bytes = std::max<int>(kernel.shared_bytes, Rows * mirror_pitch<Tile> * sizeof(Complex<Real>));
    kernels.push_back(kernel);
  }
}

}  // namespace

// With one kernel for each length, the planner needs no costs.
std::vector<Kernel> real_kernels() {
  std::vector<Kernel> kernels;
  add_real<float, 16, 16, 4>(kernels);
  add_real<float, 32, 16, 4>(kernels);
  add_real<float, 64, 8, 4>(kernels);
  add_real<float, 128, 4, 4>(kernels);
  add_real<float, 256, 2, 8>(kernels);
  add_real<float, 512, 1, 8>(kernels);
  add_real<float, 1024, 1, 8>(kernels);
  add_real<float, 2048, 1, 16>(kernels);
  add_real<float, 4096, 1, 16>(kernels);
  add_real<float, 8192, 1, 32>(kernels);
  add_real<float, 16384, 1, 32>(kernels);

  add_real<double, 64, 4, 4>(kernels);
  add_real<double, 128, 4, 8>(kernels);
  add_real<double, 256, 2, 8>(kernels);
  add_real<double, 512, 1, 8, 72>(kernels);
  add_real<double, 1024, 1, 8>(kernels);
  add_real<double, 2048, 1, 16>(kernels);
  add_real<double, 4096, 1, 16>(kernels);
  add_real<double, 8192, 1, 32>(kernels);
  return kernels;
}

}  // namespace onetrip::powers
