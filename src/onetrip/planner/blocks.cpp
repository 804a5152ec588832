#include "onetrip/planner/blocks.hpp"

#include <cmath>
#include <numeric>

#include "fftmath/bits.hpp"
#include "onetrip/kernels/stage.hpp"
#include "onetrip/planner/factors.hpp"

namespace onetrip {
namespace {

constexpr int warp = 32;
constexpr int registers_per_sm = 65536;
constexpr int most_registers = 255;
constexpr Word most_together = 16;
constexpr Word fixed_shared_bytes = 128;  // a ticket and barriers, and up to the tile's alignment
constexpr Word reserved_shared_bytes = 1024 + fixed_shared_bytes;  // with the system's in each block

// Shared memory and L1 divide one memory in steps. Every load in flight holds a line of L1, so the last step slows
// them.
constexpr Word carve_out_step = 32 << 10;
constexpr Word least_l1_bytes = 28 << 10;

// The complex values that one butterfly keeps in registers.
double held_points(const Stage& stage) {
  const bool real = stage.operation == operation::from_reals || stage.operation == operation::to_reals ||
                    (stage.radix == 1 && stage.source.real);
  return static_cast<double>(stage.radix) * (real ? 0.5 : 1) + (real && stage.radix > 1 ? 1 : 0);
}

int registers_for(const Stage& stage, int point_bytes) {
  const int words = point_bytes / 4;
  const Word prime = largest_prime(stage.radix);
  // The tables' entries and the twiddles need room too, and a prime's outputs cannot replace its inputs.
  const bool tabled = (stage.operation == operation::convolve && !stage.filter.expressed()) || stage.source.chirped ||
                      stage.sink.chirped;
  const double spare = (!tabled ? 0.1 : words > 2 ? 0.3 : 0.2) + (prime > 7 ? 0.25 : 0);
  const double values = held_points(stage) * (static_cast<double>(loads_ahead(stage) ? stage.together : 1) + spare);
  // An expression holds what it loads for a few points, and the addresses.
  Word expression = 0;
  for (const Operand* operand : {&stage.source, &stage.filter, &stage.sink}) {
    const Word points = std::min<Word>(stage.radix, 32 / point_bytes);
    if (operand->expressed())
      expression = std::max(expression, 4 + (points + 1) * operand->expression.loaded_bytes / 4);
  }
  return static_cast<int>(round_up(static_cast<Word>(values * words) + 16 + expression +
                                       (stage.twiddles != twiddles::none && stage.radix > 20 ? 8 : 4) * words +
                                       2 * std::min<Word>(stage.together - 1, 4),
                                   8));
}

// Near `wanted`, and such that the stages' last turns are nearly full.
int threads_near(const Launch& launch, double wanted, int most) {
  int best = warp;
  double least = 1e300;
  const int from = std::clamp(static_cast<int>(wanted * 0.7) / warp * warp, warp, most * 3 / 4 / warp * warp);
  for (int threads = from;
       threads <= std::clamp(static_cast<int>(wanted * 1.4), from, most) + (warp - 1) && threads <= most;
       threads += warp) {
    double slots = 0;
    for (const LaunchPass& pass : launch.passes) {
      for (const Stage& stage : pass.tile.stages) {
        if (stage.stretch > 0) continue;
        slots += static_cast<double>(round_up(own_butterflies(stage), threads) * pass.tiling.group_tiles) *
                 held_points(stage);
      }
    }
    const double cost = slots * (1 + 0.15 * std::abs(std::log(threads / wanted)));
    if (cost < least) least = cost, best = threads;
  }
  return best;
}

// A stage of radix 1 is mostly the splitting of indices, which a slab of whole steps of its outermost loop shares.
void choose_slab(Stage& stage, Word threads, Word most) {
  constexpr Word splitting = 16;
  constexpr Word moving = 6;
  const Word inner = inner_butterflies(stage);
  Word least = stage.slab / threads * stage.together * (splitting + moving);
  for (Word together = 2; inner > 1 && together <= most; ++together) {
    // Whole sectors, where that costs nothing.
    for (const Word unit : {std::lcm(inner, Word{8}), inner}) {
      const Word slab = round_up(ceil_div(stage.butterflies, together), unit);
      const Word cost = ceil_div(slab, threads) * (splitting + together * moving) * (slab % 8 == 0 ? 8 : 9) / 8;
      if (cost < least && (together - 1) * slab < stage.butterflies)
        least = cost, stage.slab = slab, stage.together = together;
    }
  }
}

// Loads from global memory are issued as many at a time as the registers of the largest butterfly allow.
void choose_turns(Launch& launch) {
  double budget = 128.0 / launch.point_bytes;
  for (const LaunchPass& pass : launch.passes) {
    for (const Stage& stage : pass.tile.stages) budget = std::max(budget, held_points(stage) * 1.15);
  }
  launch.registers = 32;
  for (LaunchPass& pass : launch.passes) {
    for (Stage& stage : pass.tile.stages) {
      const Word turns = ceil_div<Word>(own_butterflies(stage), launch.threads);
      const auto most = std::clamp<Word>(static_cast<Word>(budget / (stage.source.global ? 1 : 2) / held_points(stage)),
                                         1, most_together);
      stage.together = reshuffles(stage) ? turns : ceil_div(turns, ceil_div(turns, most));
      stage.slab = ceil_div(turns, stage.together) * launch.threads * stage.blocks;
      if (stage.radix == 1 && stage.source.remote + stage.sink.remote == 0) choose_slab(stage, launch.threads, most);
      launch.registers = std::max(launch.registers, registers_for(stage, launch.point_bytes));
    }
  }
  // At a late exchange all blocks wait for each other, so one more on an SM gains more than spare registers do.
  if (launch.passes.front().tiling.sharing.late() && launch.registers > 80) launch.registers -= 16;
  launch.registers = std::min(launch.registers, most_registers);
}

// Each of an SM's four schedulers has a quarter of the registers.
int most_warps(int registers) { return registers_per_sm / 4 / (static_cast<int>(round_up(registers, 8)) * warp) * 4; }

// A convolution's stages have the same twiddles on the way back. The innermost keep theirs while registers last.
void choose_kept_twiddles(Launch& launch) {
  const auto scheduler_warps = ceil_div(launch.threads / warp * launch.resident_blocks, 4);
  const int budget = std::min(registers_per_sm / 4 / warp / scheduler_warps / 8 * 8, most_registers);
  for (LaunchPass& pass : launch.passes) {
    auto stage = std::ranges::find(pass.tile.stages, Word{operation::convolve}, &Stage::operation);
    double registers = launch.registers;
    for (; stage != pass.tile.stages.end(); ++stage) {
      if (stage->twiddles != twiddles::before || own_butterflies(*stage) > stage->together * launch.threads) continue;
      registers += 0.7 * (held_points(*stage) - 1) * static_cast<double>(stage->together * launch.point_bytes) / 4;
      stage->recomputes = registers > budget;
    }
  }
}

// Padding may take a little more memory than the draft.
Word memory_of_block(const Launch& launch) { return launch.shared_bytes * 33 / 32 + reserved_shared_bytes; }

}  // namespace

bool size_blocks(Launch& launch, const PassRecipe& choice, const Card& card) {
  Word points = 0;
  for (const LaunchPass& pass : launch.passes) {
    points = std::max(points, pass.tiling.points);
    launch.shared_bytes = std::max(launch.shared_bytes, pass.tile.shared_bytes);
  }
  if (launch.shared_bytes + fixed_shared_bytes > card.shared_bytes_per_block) return false;
  for (int most = 1024;; most = most_warps(launch.registers) * warp) {
    launch.threads =
        threads_near(launch, std::min<double>(static_cast<double>(points) / choice.points_per_thread, most), most);
    choose_turns(launch);
    if (launch.threads <= most_warps(launch.registers) * warp) break;
  }
  for (const Stage& stage : launch.passes.front().tile.stages) {
    if (reshuffles(stage) &&
        (stage.together > most_together || registers_for(stage, launch.point_bytes) > most_registers))
      return false;
  }
  const Word by_memory = (card.shared_bytes_per_sm - (choice.spares_l1 ? carve_out_step : 0)) / memory_of_block(launch);
  launch.resident_blocks =
      static_cast<int>(std::clamp<Word>(std::min<Word>({by_memory, most_warps(launch.registers) * warp / launch.threads,
                                                        card.threads_per_sm / launch.threads}),
                                        1, 16));
  const Word unused = card.shared_bytes_per_sm - launch.resident_blocks * memory_of_block(launch);
  launch.l1_bytes = least_l1_bytes + std::max<Word>(unused, 0) / carve_out_step * carve_out_step;
  const Word with_one_more = unused - (launch.shared_bytes + reserved_shared_bytes);
  if (unused >= carve_out_step && with_one_more < carve_out_step && with_one_more > -carve_out_step / 4)
    launch.carve_out = static_cast<int>(100 * (card.shared_bytes_per_sm - carve_out_step) / card.shared_bytes_per_sm);
  return true;
}

Word most_padded_bytes(const Launch& launch, const Card& card) {
  const Word shared_per_sm = card.shared_bytes_per_sm - (launch.l1_bytes > least_l1_bytes ? carve_out_step : 0);
  return std::min(shared_per_sm / launch.resident_blocks - reserved_shared_bytes,
                  card.shared_bytes_per_block - fixed_shared_bytes);
}

void settle_registers(Launch& launch) {
  choose_turns(launch);
  choose_kept_twiddles(launch);
}

}  // namespace onetrip
