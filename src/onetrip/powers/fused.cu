// Two passes in one launch, the second so close behind the first that it finds its input in L2. The data crosses L2
// twice but DRAM once. See fftmath/schedule.hpp for the order of the tiles.
#include "onetrip/powers/block_fft.cuh"

namespace onetrip::powers {
namespace {

// One thread calls these. A barrier extends their ordering to the whole block.
__device__ __forceinline__ void wait_for(const unsigned* counter, unsigned target) {
  for (unsigned seen = 0; seen < target;) {
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
  }
}

__device__ __forceinline__ void count_done(unsigned* counter) {
  asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(counter) : "memory");
}

template <class First, class Second, int Bins, bool Image>
struct FusedPasses {
  using Real = typename First::Real;
  static constexpr bool starts = Bins == 1;
  static constexpr int log2_first = log2_of(First::length);
  static constexpr int log2_second = log2_of(Second::length);

  const KernelArguments& arguments;
  Schedule::Task task;
  int group = task.tile >> arguments.schedule.log2_group_tiles;
  Groups groups = groups_of<Bins>(arguments);
  int twist_mask = starts ? -1 : arguments.twist_mask;

  // Between the passes the data lies in the output. A first pass cannot work in place, though, and then uses a ring
  // of signals that is small enough to stay in L2.
  __device__ bool uses_ring() const { return starts && !Image && arguments.schedule.slots > 0; }
  __device__ void* buffer() const { return uses_ring() ? arguments.ring : arguments.output; }
  __device__ Strand in_buffer(Strand strand) const {
    if (uses_ring())
      strand.first -= std::int64_t{group - group % arguments.schedule.slots} << (log2_first + log2_second);
    return strand;
  }

  __device__ __forceinline__ void first_pass() const {
    const std::int64_t column = groups.column(load_column<First>(task.tile), log2_second);
    const Strand source = Image ? Strand{column * First::length, 0}
                                : matrix_column(column, starts ? log2_second : groups.log2_done, log2_first);
    typename First::Registers v;
    load_tile<First, Reuse::never>(v, arguments.input, source);
    if (const int awaited = arguments.schedule.awaited_group(task); starts && threadIdx.x == 0 && awaited >= 0) {
      wait_for(&arguments.progress[awaited].second_pass, arguments.schedule.group_tiles());
    }
    if constexpr (starts) apply_sign(v, arguments.input_sign);
    transform_tile<First>(v, twist_unless_start<Real, starts>(column & twist_mask, groups.log2_done));
    store_tile<First>(
        v, buffer(),
        starts ? in_buffer(first_pass_row(store_column<First>(task.tile), log2_second, log2_first, 0)) : source);
    __syncthreads();
    if (threadIdx.x == 0) count_done(&arguments.progress[group].first_pass);
  }

  __device__ __forceinline__ void second_pass() const {
    const std::int64_t column = groups.column(load_column<Second>(task.tile), log2_first);
    const Strand strand = matrix_column(column, groups.log2_done + log2_first, log2_second);
    const auto twist = twist_unless_start<Real, Image>(column & twist_mask, groups.log2_done + log2_first);
    typename Second::Registers v;
    load_tile<Second>(v, buffer(), in_buffer(strand));
    early_rounds<Second>(v, twist);
    if (uses_ring() && threadIdx.x == 0) count_done(&arguments.progress[group].second_pass);
    last_round<Second>(v, twist);
    apply_scale(v, arguments);
    store_tile<Second, Reuse::never>(v, arguments.output, strand);
  }
};

template <class First, class Second, int Bins, int Registers, bool Image>
__global__ __launch_bounds__(First::threads,
                             resident_blocks(First::threads, Registers)) void fused_kernel(KernelArguments arguments) {
  wait_for_earlier_launch();
  static_assert(First::ranks > 1 && Second::ranks > 1, "the counters rely on the barrier of an exchange");
  __shared__ Schedule::Task shared_task;
  if (threadIdx.x == 0) {
    // The order in which the card starts blocks is not promised, so blockIdx cannot serve as the ticket.
    const Schedule::Task task = arguments.schedule.task(atomicAdd(arguments.next_ticket, 1));
    if (task.second_pass) {
      wait_for(&arguments.progress[arguments.schedule.awaited_group(task)].first_pass,
               arguments.schedule.group_tiles());
    }
    shared_task = task;
  }
  __syncthreads();

  const FusedPasses<First, Second, Bins, Image> passes{arguments, shared_task};
  if (passes.task.second_pass) {
    passes.second_pass();
  } else {
    passes.first_pass();
  }
}

template <class Real, int FirstLength, int SecondLength, int Bins, int TilePoints, int Points>
Kernel fused(double cost) {
  using First = Tile<Real, FirstLength, TilePoints / FirstLength, Points, Lanes::across_columns,
                     Bins == 1 ? Lanes::along_column : Lanes::across_columns>;
  using Second = ColumnTile<Real, SecondLength, TilePoints / SecondLength, Points>;
  return describe_tiles<First, Second, Bins>(fused_kernel<First, Second, Bins, default_registers<First>, false>,
                                             Design::fused, cost);
}

// The rows of a 2-D transform, then its columns with no twist. Both work in place.
template <class Real, int Side, int TilePoints, int Points>
Kernel image(double cost) {
  using Rows = RowTile<Real, Side, TilePoints / Side, Points>;
  using Columns = ColumnTile<Real, Side, TilePoints / Side, Points>;
  Kernel kernel = describe_tiles<Rows, Columns, 1>(fused_kernel<Rows, Columns, 1, default_registers<Rows>, true>,
                                                   Design::fused, cost);
  kernel.image_width = Side;
  return kernel;
}

}  // namespace

std::vector<Kernel> fused_kernels() {
  return {
      // Whole transforms.
      fused<float, 256, 128, 1, 4096, 16>(1.47),
      fused<float, 256, 256, 1, 4096, 16>(1.47),
      fused<float, 512, 256, 1, 8192, 32>(1.55),
      fused<float, 512, 512, 1, 8192, 32>(1.57),
      fused<float, 512, 1024, 1, 8192, 32>(1.72),
      fused<float, 1024, 1024, 1, 16384, 32>(1.80),
      fused<float, 2048, 1024, 1, 16384, 32>(1.85),
      fused<double, 128, 128, 1, 2048, 16>(1.47),
      fused<double, 256, 128, 1, 2048, 16>(1.47),
      fused<double, 256, 256, 1, 2048, 16>(1.47),
      fused<double, 256, 512, 1, 4096, 16>(1.57),
      fused<double, 512, 512, 1, 4096, 16>(1.62),
      fused<double, 512, 1024, 1, 4096, 16>(1.71),
      fused<double, 1024, 1024, 1, 8192, 16>(2.0),
      // The last two passes of a longer transform.
      fused<float, 128, 128, 16, 4096, 16>(1.60),
      fused<float, 256, 128, 16, 4096, 16>(1.64),
      fused<float, 256, 256, 16, 4096, 16>(1.75),
      fused<double, 128, 128, 8, 2048, 16>(1.62),
      fused<double, 256, 128, 8, 2048, 16>(1.68),
      fused<double, 256, 256, 8, 2048, 16>(1.78),
      // Whole images.
      image<float, 256, 4096, 16>(1.45),
      image<float, 512, 8192, 32>(1.5),
      image<float, 1024, 8192, 32>(1.7),
      image<double, 256, 2048, 16>(1.45),
      image<double, 512, 4096, 16>(1.6),
  };
}

}  // namespace onetrip::powers
