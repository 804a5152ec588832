// Two passes in one launch, by a cluster of blocks that hand the data over in their shared memory. It crosses L2 and
// DRAM once. Small tiles spread one transform over many SMs, which is the fastest way at small batches.
#include "fftmath/handover.hpp"
#include "onetrip/kernels/mailbox.cuh"
#include "onetrip/powers/block_fft.cuh"

namespace onetrip::powers {
namespace {

// Built for an older card it is empty, and the planner passes it over.
template <class First, class Second, int Bins, int Registers, bool Image>
__global__ __launch_bounds__(First::threads, resident_blocks(First::threads, Registers)) void cluster_kernel(
    [[maybe_unused]] KernelArguments arguments) {
#if __CUDA_ARCH__ >= 900
  using Real = typename First::Real;
  using Exchange = Handover<First, Second, Bins>;
  constexpr int log2_first = log2_of(First::length);
  constexpr int log2_second = log2_of(Second::length);
  const Groups groups = groups_of<Bins>(arguments);
  auto* shared = shared_points<Complex<Real>>();
  __shared__ Mailbox mailbox;
  if (threadIdx.x == 0) mailbox.open();
  __syncwarp();
  if constexpr (First::ranks == 1) Mailbox::announce_ready();
  wait_for_earlier_launch();

  typename First::Registers v;
  std::int64_t column = groups.column(load_column<First>(blockIdx.x), log2_second);
  load_tile<First>(v, arguments.input, matrix_column(column, groups.log2_done + log2_second, log2_first));
  if constexpr (Bins == 1) prefetch_later_tile<First>(arguments);
  if constexpr (Bins == 1) apply_sign(v, arguments.input_sign);
  const int twist_mask = Bins == 1 ? -1 : arguments.twist_mask;
  const auto twist = twist_unless_start<Real, Bins == 1>(column & twist_mask, groups.log2_done);
  early_rounds<First>(v, twist);
  if constexpr (First::ranks > 1) Mailbox::announce_ready();
  last_round<First>(v, twist);

  Mailbox::wait_until_all_ready();
  if (threadIdx.x == 0) mailbox.expect(Second::length * Second::columns * sizeof *shared);
  const Destination own = Exchange::sent(blockIdx.x % Exchange::blocks, threadIdx.x);
  UNROLL
  for (int i = 0; i < First::points; ++i) {
    mailbox.send(own.block + Exchange::sent_step(i).block, shared + own.slot, Exchange::sent_step(i).slot, v[i]);
  }
  mailbox.wait_for_delivery();
  UNROLL
  for (int i = 0; i < Second::points; ++i) v[i] = shared[Exchange::received(threadIdx.x, i)];

  column = groups.column(load_column<Second>(blockIdx.x), log2_first);
  transform_tile<Second, true>(v, twist_unless_start<Real, Image>(column & twist_mask, groups.log2_done + log2_first));
  apply_scale(v, arguments);
  store_tile<Second>(v, arguments.output,
                     Image ? Strand{store_column<Second>(blockIdx.x) * Second::length, 0}
                           : matrix_column(column, groups.log2_done + log2_first, log2_second));
#endif
}

template <class First, class Second, int Bins, int Registers, bool Image>
Kernel describe_cluster(double cost) {
  using Exchange = Handover<First, Second, Bins>;
  Kernel kernel =
      describe_tiles<First, Second, Bins>(cluster_kernel<First, Second, Bins, Registers, Image>, Design::cluster, cost);
  kernel.cluster_blocks = Exchange::blocks;
  kernel.image_width = Image ? Second::length : 0;
  kernel.shared_bytes = std::max<int>(kernel.shared_bytes, Exchange::shared_points * sizeof(typename First::Value));
  return kernel;
}

template <class Real, int FirstLength, int SecondLength, int Bins, int Blocks, int Points, int Registers = 128>
Kernel cluster(double cost) {
  return describe_cluster<ColumnTile<Real, FirstLength, SecondLength * Bins / Blocks, Points>,
                          ColumnTile<Real, SecondLength, FirstLength * Bins / Blocks, Points>, Bins, Registers, false>(
      cost);
}

// A 2-D transform is the same two passes with no twist between them, and its rows stay rows.
template <class Real, int Side, int Blocks, int Points, int Registers>
Kernel image(double cost) {
  return describe_cluster<ColumnTile<Real, Side, Side / Blocks, Points>, TurningTile<Real, Side, Side / Blocks, Points>,
                          1, Registers, true>(cost);
}

}  // namespace

std::vector<Kernel> cluster_kernels() {
  return {
      // Whole transforms in small tiles, for latency.
      cluster<float, 32, 64, 1, 8, 4>(2.27),
      cluster<float, 64, 64, 1, 8, 8>(1.58),
      cluster<float, 64, 128, 1, 16, 8>(1.93),
      cluster<float, 64, 128, 1, 8, 8>(1.23),
      cluster<float, 128, 128, 1, 16, 8>(1.5),
      cluster<float, 128, 128, 1, 8, 16>(1.15),
      cluster<double, 32, 64, 1, 8, 4>(1.49),
      cluster<double, 64, 64, 1, 8, 8>(1.17),
      cluster<double, 64, 128, 1, 16, 8>(1.33),
      cluster<double, 128, 128, 1, 16, 8>(1.32),
      // Whole transforms, for throughput. A fifth or third block on each SM is worth the fewer registers.
      cluster<float, 32, 512, 1, 4, 32, 96>(1.04),
      cluster<float, 128, 256, 1, 16, 16, 64>(1.14),
      cluster<float, 128, 512, 1, 16, 32, 96>(1.19),
      cluster<float, 256, 512, 1, 16, 32, 80>(1.54),
      cluster<double, 32, 256, 1, 4, 16, 96>(1.07),
      cluster<double, 64, 256, 1, 8, 16, 96>(1.08),
      cluster<double, 128, 256, 1, 16, 16, 96>(1.13),
      cluster<double, 256, 256, 1, 16, 16>(1.44),
      // The last pass of a longer transform.
      cluster<float, 32, 64, 16, 8, 32, 96>(1.09),
      cluster<float, 32, 128, 16, 16, 32, 96>(1.18),
      cluster<float, 32, 256, 8, 16, 32, 96>(1.38),
      cluster<double, 16, 128, 8, 8, 16, 96>(1.12),
      cluster<double, 16, 256, 8, 16, 16, 96>(1.18),
      // Whole images.
      image<float, 128, 8, 16, 64>(1.05),
      image<float, 256, 16, 32, 96>(1.22),
      image<double, 128, 8, 16, 96>(1.05),
      image<double, 256, 16, 16, 128>(1.35),
  };
}

}  // namespace onetrip::powers
