// What every kernel design does with a Tile: load it, transform it, store it, and describe it to the planner.
#pragma once

#include <algorithm>
#include <type_traits>

#include "fftmath/passes.hpp"
#include "fftmath/tile.hpp"
#include "onetrip/kernels/early_start.cuh"
#include "onetrip/kernels/prefetch.cuh"
#include "onetrip/powers/kernel.hpp"

namespace onetrip::powers {

// A thread gets twice the registers that its points take, unless a kernel asks for fewer.
template <class Tile>
inline constexpr int default_registers = std::max<int>(40, Tile::points * sizeof(typename Tile::Value) / 2);

// The second argument of __launch_bounds__, which caps the registers.
__host__ __device__ constexpr int resident_blocks(int threads, int registers) {
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
  constexpr int most_threads = 2048;
#else
  constexpr int most_threads = 1024;
#endif
  const int fitting = (65536 / registers < most_threads ? 65536 / registers : most_threads) / threads;
  return fitting < 1 ? 1 : fitting > 16 ? 16 : fitting;
}

template <class Value>
__device__ __forceinline__ Value* shared_points() {
  extern __shared__ __align__(16) unsigned char shared_bytes[];
  return reinterpret_cast<Value*>(shared_bytes);
}

// What L2 should do with the data. Loads always bypass L1, which other blocks' stores do not update.
enum class Reuse { likely, never };

template <class Real>
using Vector = std::conditional_t<std::is_same_v<Real, float>, float2, double2>;

template <Reuse Hint = Reuse::likely, class Real>
__device__ __forceinline__ Complex<Real> load_point(const Complex<Real>* from) {
  const auto* vector = reinterpret_cast<const Vector<Real>*>(from);
  const auto value = Hint == Reuse::never ? __ldcs(vector) : __ldcg(vector);
  return {value.x, value.y};
}

template <class Tile, Reuse Hint = Reuse::likely>
__device__ __forceinline__ void load_tile(typename Tile::Registers& v, const void* data, Strand strand) {
  const auto* from = static_cast<const typename Tile::Value*>(data) + strand.first +
                     (Tile::load_seat(threadIdx.x).rank << strand.log2_stride);
  const int step = Tile::ranks << strand.log2_stride;
  UNROLL
  for (int i = 0; i < Tile::points; ++i) v[i] = load_point<Hint>(from + static_cast<std::int64_t>(i) * step);
}

template <class Tile, Reuse Hint = Reuse::likely>
__device__ __forceinline__ void store_tile(const typename Tile::Registers& v, void* data, Strand strand) {
  auto* to = static_cast<Vector<typename Tile::Real>*>(data) + strand.first +
             (Tile::store_seat(threadIdx.x).rank << strand.log2_stride);
  const int step = Tile::ranks << strand.log2_stride;
  // In place, the compiler would keep every address of the loads in registers to use again here.
  asm volatile("" : "+l"(to));
  UNROLL
  for (int i = 0; i < Tile::points; ++i, to += step) {
    if constexpr (Hint == Reuse::never) {
      __stcs(to, {v[i].re, v[i].im});
    } else {
      __stwb(to, {v[i].re, v[i].im});
    }
  }
}

// Small tiles are many to an SM, and keep DRAM busy without this. The batch's last tile may be a smaller one.
template <class Tile>
__device__ __forceinline__ void prefetch_later_tile(const KernelArguments& arguments) {
  if constexpr (Tile::length * Tile::columns * sizeof(typename Tile::Value) >= 8192) {
    const std::int64_t later = std::int64_t{blockIdx.x} + arguments.prefetch_lead;
    const char* first = static_cast<const char*>(arguments.input) + later * arguments.prefetch_bytes;
    if (arguments.prefetch_lead > 0 && later + 1 < gridDim.x) prefetch_stretch(first, first + arguments.prefetch_bytes);
  }
}

// The columns of tile `index` that this thread loads and stores.
template <class Tile>
__device__ __forceinline__ std::int64_t load_column(std::int64_t index) {
  return index * Tile::columns + Tile::load_seat(threadIdx.x).column;
}

template <class Tile>
__device__ __forceinline__ std::int64_t store_column(std::int64_t index) {
  return index * Tile::columns + Tile::store_seat(threadIdx.x).column;
}

// Threads past the batch's end still take part in the barriers, on a copy of its last column, and store nothing.
struct BatchColumn {
  std::int64_t index;
  bool exists;
};

template <class Tile>
__device__ __forceinline__ BatchColumn column_of_batch(const KernelArguments& arguments) {
  const std::int64_t column = load_column<Tile>(blockIdx.x);
  const std::int64_t count = arguments.points >> log2_of(Tile::length);
  const bool exists = Tile::columns == 1 || column < count;
  return {exists ? column : count - 1, exists};
}

template <class Real, int Points>
__device__ __forceinline__ void apply_sign(Complex<Real> (&v)[Points], float sign) {
  UNROLL
  for (int i = 0; i < Points; ++i) v[i].im *= sign;
}

// Before the last store. `sign` is on top of the direction's.
template <class Real, int Points>
__device__ __forceinline__ void apply_scale(Complex<Real> (&v)[Points], const KernelArguments& arguments,
                                            int sign = 1) {
  const Real scale = sizeof(Real) == sizeof(float) ? arguments.scale_f32 : static_cast<Real>(arguments.scale);
  const Real signed_scale = scale * (sign * arguments.output_sign);
  UNROLL
  for (int i = 0; i < Points; ++i) v[i] = {v[i].re * scale, v[i].im * signed_scale};
}

// The twist of a pass that does or does not start the transform along its axis.
template <class Real, bool Starts>
__device__ __forceinline__ auto twist_unless_start(std::int64_t column, int log2_done) {
  if constexpr (Starts) {
    return NoTwist{};
  } else {
    return column_twist<Real>(column, log2_done);
  }
}

// Every round but the last, and every exchange. `SharedInUse` says that other threads may still be reading.
template <class Tile, bool SharedInUse = false, int Done = 1, class Twist>
__device__ __forceinline__ void early_rounds(typename Tile::Registers& v, Twist twist) {
  if constexpr (!Tile::is_last(Done)) {
    auto* shared = shared_points<typename Tile::Value>();
    Tile::template round<Done>(v, threadIdx.x, twist);
    if constexpr (SharedInUse) __syncthreads();
    Tile::template write<Done>(v, threadIdx.x, shared);
    __syncthreads();
    Tile::template read<Done>(v, threadIdx.x, shared);
    early_rounds<Tile, true, Done * Tile::radix(Done)>(v, twist);
  }
}

template <class Tile, class Twist>
__device__ __forceinline__ void last_round(typename Tile::Registers& v, Twist twist) {
  Tile::template round<Tile::ranks>(v, threadIdx.x, twist);
}

template <class Tile, bool SharedInUse = false, class Twist>
__device__ __forceinline__ void transform_tile(typename Tile::Registers& v, Twist twist) {
  early_rounds<Tile, SharedInUse>(v, twist);
  last_round<Tile>(v, twist);
}

// A kernel whose blocks each transform one `Tile`.
template <class Tile>
Kernel describe_tile(void (*function)(KernelArguments), Design design, Part part, double cost) {
  return {.function = function,
          .design = design,
          .part = part,
          .precision = std::is_same_v<typename Tile::Real, float> ? Precision::f32 : Precision::f64,
          .cost = cost,
          .length = Tile::length,
          .columns = part == Part::whole ? 1 : Tile::columns,
          .tile_points = Tile::length * Tile::columns,
          .threads = Tile::threads,
          .shared_bytes = static_cast<int>(Tile::shared_points() * sizeof(typename Tile::Value))};
}

// A kernel that does two passes, on groups of `Bins` as in Groups. With one bin it does the whole transform.
template <class First, class Second, int Bins>
Kernel describe_tiles(void (*function)(KernelArguments), Design design, double cost) {
  static_assert(First::threads == Second::threads && First::points == Second::points);
  Kernel kernel = describe_tile<First>(function, design, Bins == 1 ? Part::whole : Part::last, cost);
  kernel.length *= Second::length;
  kernel.second_length = Second::length;
  kernel.columns = Bins;
  kernel.shared_bytes = std::max<int>(kernel.shared_bytes, Second::shared_points() * sizeof(typename Second::Value));
  return kernel;
}

// The groups of such a kernel. Where it does the whole transform, every stride is known at compile time.
template <int Bins>
__device__ __forceinline__ Groups groups_of(const KernelArguments& arguments) {
  return {Bins == 1 ? 0 : arguments.log2_done, log2_of(Bins)};
}

}  // namespace onetrip::powers
