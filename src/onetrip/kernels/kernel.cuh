// The engine's kernel, with the words of a Program in ONETRIP_PROGRAM.
#include "onetrip/kernels/bulk_copy.cuh"
#include "onetrip/kernels/early_start.cuh"
#include "onetrip/kernels/prefetch.cuh"
#include "onetrip/kernels/stage.hpp"
#include "onetrip/kernels/tickets.hpp"

namespace onetrip {

static __device__ constexpr Program program = {ONETRIP_PROGRAM};

using Real = Either<program.double_precision != 0, float, double>::Type;
using OwnArguments = Either<most_values<part::before> + most_values<part::between> + most_values<part::after> != 0,
                            Arguments, FusedArguments>::Type;

extern __shared__ __align__(128) char shared_bytes[];

// One thread calls these. A barrier extends their ordering to the whole block.
__device__ __forceinline__ bool has_come(const unsigned* counters, Awaited awaited) {
  unsigned seen = 0;
  if (awaited.tiles > 0)
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counters + awaited.counter) : "memory");
  return seen >= awaited.tiles;
}

__device__ __forceinline__ void wait_for(const unsigned* counters, Awaited awaited) {
  while (!has_come(counters, awaited)) {
  }
}

__device__ __forceinline__ void count_done(unsigned* counter) {
  asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(counter) : "memory");
}

// In a cluster, one stage sends its bins to their blocks, or one fetches its points from there, or both.
// A block's shared memory exists only while the block runs, so each waits for the others to start or to finish.
struct Cluster {
#if __CUDA_ARCH__ >= 900
  __device__ static void start(TileFrame<Real>& tile) {
    constexpr const Pass& pass = program.passes[0];
    if (pass.stages[0].sink.remote + pass.stages[1].sink.remote == 0) return;
    __shared__ Mailbox mailbox;
    tile.mailbox = &mailbox;
    if (threadIdx.x == 0) mailbox.open();
    __syncwarp();
    if (pass.stages[0].sink.remote > 0) Mailbox::announce_ready();
  }

  __device__ static void end_loads(const Stage& stage) {
    if (stage.source.remote > 0) {
      // Only a full release covers this thread's loads from other blocks.
      asm volatile("barrier.cluster.arrive.release;" ::: "memory");
    } else if (reshuffles(stage)) {
      Mailbox::announce_ready();
    }
  }

  __device__ static void prepare_to_store(const Stage& stage, const TileFrame<Real>& tile) {
    Mailbox::wait_until_all_ready();
    if (stage.sink.remote > 0 && threadIdx.x == 0)
      tile.mailbox->expect(bytes_sent_to<Real>(stage, blockIdx.x % program.cluster_blocks));
  }

  __device__ static void wait_for_delivery(const TileFrame<Real>& tile) { tile.mailbox->wait_for_delivery(); }

  __device__ static void prepare_to_fetch() {
    Mailbox::announce_ready();
    Mailbox::wait_until_all_ready();
  }

  __device__ static void outlast_readers() {
    asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
  }
#else
  __device__ static void start(TileFrame<Real>&) {}
  __device__ static void end_loads(const Stage&) {}
  __device__ static void prepare_to_store(const Stage&, const TileFrame<Real>&) {}
  __device__ static void wait_for_delivery(const TileFrame<Real>&) {}
  __device__ static void prepare_to_fetch() {}
  __device__ static void outlast_readers() {}
#endif
};

template <int PassNumber, int StageNumber>
__device__ __forceinline__ void run_numbered_stage(const TileFrame<Real>& tile) {
  constexpr const Pass& pass = program.passes[PassNumber];
  constexpr const Stage& stage = pass.stages[StageNumber];
  if constexpr (stage.stretch > 0) {
    const auto address = reinterpret_cast<std::uint64_t>(stage.source.global ? tile.source : tile.sink);
    if (address % bulk_alignment == 0 && copies_whole_stretch(pass, stage, tile)) {
      const Sums<int> start{};
      return copy_in_bulk(stage, tile.address(stage, sum::sink, start, 0), tile.address(stage, sum::source, start, 0),
                          stage.source.global ? PassNumber > 0 : PassNumber + 1 < program.pass_count);
    }
  }
  run_stage<stage.radix, stage.together, abilities_of(stage), typename Either<stage.wide != 0, int, Word>::Type>(
      pass, stage, tile, threadIdx.x, program.threads, blockIdx.x % program.cluster_blocks,
      [](Complex<Real>* v, auto again, Real turns) {
        constexpr const Stage& same = program.passes[PassNumber].stages[StageNumber];
        compute<same.radix, same.operation>(v, Constant<twiddles_of(same, decltype(again)::value)>{}, turns);
      },
      [&](bool stores) {
        constexpr const Stage& same = program.passes[PassNumber].stages[StageNumber];
        stores ? Cluster::prepare_to_store(same, tile) : Cluster::end_loads(same);
      });
}

__device__ __forceinline__ Complex<Real> prefetch_element(const Storage& /*storage*/, const char* from) {
  prefetch_sector(from);
  return {0, 0};
}

__device__ __forceinline__ void prefetch_tile(const Arguments& arguments, const Scope& scope, unsigned number) {
  constexpr const Pass& pass = program.passes[0];
  if (number >= (program.sums ? arguments.tiles : gridDim.x)) return;
  const TileFrame<Real> tile = frame_of<Real>(pass, arguments.passes[0], arguments, scope, number, shared_bytes);
  const unsigned block = blockIdx.x % program.cluster_blocks;
  if (pass.prefetch_bytes > 0) {
    const Stretch own = stretch_to_prefetch(program, tile, block);
    if (tile.number >= program.cluster_blocks && own.end <= arguments.source_end) prefetch_stretch(own.first, own.end);
  } else {
    visit_source<prefetch_element, abilities_of(pass.stages[0]),
                 typename Either<pass.stages[0].wide != 0, int, Word>::Type>(pass, tile, threadIdx.x, program.threads,
                                                                             block);
  }
}

// What the later stages' expressions load comes from DRAM while the first stages work.
__device__ __forceinline__ void prefetch_for_expressions(const TileFrame<Real>& tile) {
  constexpr Word signals = program.passes[0].whole_signals;
  // The last tile may have fewer.
  if (threadIdx.x >= signals || tile.number + 1 >= tile.arguments.tiles) return;
  const auto signal = static_cast<unsigned>(tile.origin.of[sum::signal]) + tile.arguments.first_signal + threadIdx.x;
  const Point<int> point{{}, {}, Terms<unsigned>::at(tile.scope.arguments, signal), true, false};
  unrolled<max_forms>([&](auto form) {
    if constexpr (constexpr Word bytes = compiled_table.stretches[decltype(form)::value]; bytes > 0)
      prefetch_alone(reinterpret_cast<const char*>(point.start_of_signal(tile.scope, decltype(form)::value)), bytes);
  });
}

template <int PassNumber>
__device__ __forceinline__ void run_tile(const Arguments& arguments, const Scope& scope, unsigned number, bool waits) {
  constexpr const Pass& pass = program.passes[PassNumber];
  constexpr bool joined = program.pass_count > 1;
  constexpr bool last = PassNumber + 1 == program.pass_count;
  const unsigned group = joined ? number / static_cast<unsigned>(pass.tiles) : 0;
  TileFrame<Real> tile = frame_of<Real>(pass, arguments.passes[PassNumber], arguments, scope, number, shared_bytes);
  move_to_slot(tile, program, PassNumber, group);
  // Otherwise the compiler works these out again for every butterfly.
  asm("" : "+l"(tile.source), "+l"(tile.sink));
  Cluster::start(tile);
  if (!joined) wait_for_earlier_launch();
  if constexpr (pass.whole_signals > 0) prefetch_for_expressions(tile);

  // The first pass needs its slot only when it stores, so it loads first.
  constexpr bool waits_late = joined && PassNumber == 0 && pass.stage_count > 1;
  if (waits && !waits_late) {
    if (threadIdx.x == 0) wait_for(arguments.counters, awaited_by(program, arguments, PassNumber, group));
    __syncthreads();
  }
  unrolled<pass.stage_count>([&](auto stage) {
    constexpr int index = decltype(stage)::value;
    if constexpr (index == 1 && pass.prefetches) prefetch_tile(arguments, scope, number + arguments.prefetch_lead);
    if (index > 0 && pass.stages[index].stretch > 0) hand_to_copy_engine();
    if (pass.stages[index].source.remote) {
      Cluster::prepare_to_fetch();
    } else if (index > 0 && pass.stages[index > 0 ? index - 1 : 0].sink.remote) {
      Cluster::wait_for_delivery(tile);
    } else if (index > 0) {
      __syncthreads();
    }
    if (index == 1 && joined && last && program.ring_bytes > 0) {
#if __CUDA_ARCH__ >= 800
      if (program.discards > 0) {
        for (int offset = threadIdx.x * 128; offset < program.discards; offset += program.threads * 128)
          asm volatile("discard.global.L2 [%0], 128;" ::"l"(tile.source + offset) : "memory");
        __syncthreads();
      }
#endif
      if (threadIdx.x == program.threads - 1) count_done(arguments.counters + progress_counter(group, PassNumber));
    }
    if (index == 0 && waits && waits_late && threadIdx.x == program.threads - 1)
      wait_for(arguments.counters, awaited_by(program, arguments, PassNumber, group));
    run_numbered_stage<PassNumber, index>(tile);
    if (pass.stages[index].source.remote && pass.stages[index].sink.global) Cluster::outlast_readers();
  });
  if (joined && (!last || (program.ring_bytes > 0 && pass.stage_count == 1))) {
    __syncthreads();
    if (threadIdx.x == 0) count_done(arguments.counters + progress_counter(group, PassNumber));
  }
}

template <int Passes>
__device__ __forceinline__ void run_next_task(const Arguments& arguments, const Scope& scope) {
  wait_for_earlier_launch();

  // The order in which the card starts blocks is not promised, so blockIdx cannot serve as the ticket. It is a good
  // guess though, and while the ticket is on its way, the last warp sees which of the likely tasks need not wait.
  __shared__ unsigned ticket;
  __shared__ unsigned free_tasks;
  if (threadIdx.x == 0) ticket = atomicAdd(arguments.counters, 1);
  if (const unsigned lane = threadIdx.x - (program.threads - 32); lane < 32) {
    Awaited awaited{};
    unrolled<Passes>([&](auto pass) {
      const unsigned group = first_likely_group(program, arguments, pass, blockIdx.x) + lane % likely_groups;
      if (lane / likely_groups == pass && group < arguments.groups)
        awaited = awaited_by(program, arguments, pass, group);
    });
    const unsigned come =
        __ballot_sync(~0U, blockIdx.x >= first_guessing_block && has_come(arguments.counters, awaited));
    if (lane == 0) free_tasks = come;
  }
  __syncthreads();
  const Task task = task_of(program, arguments, ticket);
  unrolled<Passes>([&](auto pass) {
    constexpr auto tiles = static_cast<unsigned>(program.passes[decltype(pass)::value].tiles);
    if (task.pass != pass || static_cast<unsigned>(task.tile) >= arguments.groups * tiles) return;
    const unsigned guess = task.tile / tiles - first_likely_group(program, arguments, pass, blockIdx.x);
    const bool is_free = guess < likely_groups && (free_tasks >> (pass * likely_groups + guess) & 1) != 0;
    run_tile<decltype(pass)::value>(arguments, scope, task.tile, !is_free);
  });
}

extern "C" __global__ __launch_bounds__(program.threads, program.resident_blocks) void onetrip_kernel(
    const __grid_constant__ OwnArguments arguments) {
  // Only a kernel with expressions reads their arguments.
  Scope scope{compiled_table, static_cast<const FusedArguments&>(arguments).expressions};
  if constexpr (program.pass_count == 1) {
    for (unsigned number = blockIdx.x;; ++scope.round) {
      run_tile<0>(arguments, scope, number, false);
      if (!program.sums || (number += gridDim.x) >= arguments.tiles) return;
      __syncthreads();
    }
  } else {
    run_next_task<program.pass_count>(arguments, scope);
  }
}

}  // namespace onetrip
