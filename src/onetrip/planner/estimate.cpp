#include "onetrip/planner/estimate.hpp"

#include <cmath>
#include <numeric>
#include <span>

#include "fftmath/bits.hpp"
#include "onetrip/kernels/stage.hpp"
#include "onetrip/planner/factors.hpp"
#include "onetrip/planner/route.hpp"

namespace onetrip {
namespace {

// How a stage reads or writes global memory.
struct Access {
  double bytes = 0;     // of a tile
  double warp_run = 0;  // neighbouring bytes in one request
  double tile_run = 0;  // and in the whole tile
  double alignment = 0;

  // The units of memory that the tile's requests touch.
  [[nodiscard]] double units(double unit) const {
    const double slack = unit - std::min(alignment, unit);
    return bytes / warp_run * (slack == 0 ? std::ceil(warp_run / unit) : (warp_run + slack) / unit);
  }
  [[nodiscard]] double partial_sectors() const {
    return alignment >= 32 && warp_run >= 32 ? 0 : bytes / warp_run * (warp_run > 32 ? 1.5 : 1);
  }
};

Word points_at(const Stage& stage, int side) {
  const bool halved = stage.operation == (side == sum::source ? operation::to_reals : operation::from_reals);
  return halved ? stage.radix / 2 + 1 : stage.radix;
}

// L1 keeps a warp's rows from one request to the next. If they are this short, that beats a stage that copies them.
bool reads_short_rows(int side, const Operand& operand) {
  return side == sum::source && operand.expression.row > 0 && operand.expression.row <= 24;
}

Access access_of(const LaunchPass& pass, int side, int point_bytes, double window_share) {
  const Stage& stage = side == sum::source ? pass.tile.stages.front() : pass.tile.stages.back();
  const Operand& operand = side == sum::source ? stage.source : stage.sink;
  const Word element = element_bytes(operand, point_bytes);
  const double bytes = static_cast<double>(own_butterflies(stage) * points_at(stage, side) * element) *
                       (operand.windowed() ? window_share : 1) / std::exp2(operand.expression.halvings);
  if (stage.stretch > 0) return {bytes, bytes, bytes, 128};
  if (reads_short_rows(side, operand)) return {bytes, 32.0 * static_cast<double>(element), bytes, 128};
  Word run = 1;
  Word lanes = 1;
  Word common = 128 / element;
  int loop = 0;
  for (; loop < stage.loop_count && lanes < 32; ++loop) {
    const Word stride = stride_of(stage.loops[loop], side, operand);
    if (stride != run) break;
    run *= stage.loops[loop].count;
    lanes = run;
  }
  Word tile_run = run;
  const Word point_stride = stride_of(stage.point, side, operand);
  for (int i = loop; i <= stage.loop_count; ++i) {
    // The mirror images fill the gaps that the real digit leaves.
    if (point_stride > 0 && point_stride <= tile_run * (operand.folded() ? 2 : 1) && tile_run <= point_stride)
      tile_run = point_stride * (operand.looked_up > 0 ? stage.point.count : stage.radix);
    if (i == stage.loop_count) break;
    const Word stride = stride_of(stage.loops[i], side, operand);
    common = std::gcd(common, stride);
    if (stride > 0 && stride <= tile_run + 16 && (stride <= tile_run || tile_run > 16 || pass.tiling.grid.size() <= 1))
      tile_run = std::max(tile_run, stride * stage.loops[i].count);
  }
  for (const Loop& tiles : pass.tiling.grid) common = std::gcd(common, stride_of(tiles, side, operand));
  common = std::gcd(common, stage.block.step[side]);
  common = operand.folded() ? 1 : std::gcd(common, point_stride);
  // A warp that spans two runs starts anywhere in one.
  if (run % 32 != 0 && 32 % run != 0) common = std::gcd(common, run);
  const double mean_run = 32 % run == 0 || run % 32 == 0 ? static_cast<double>(std::min<Word>(run, 32))
                                                         : 32.0 * static_cast<double>(run) /
                                                               static_cast<double>(run + 32 - std::gcd<Word>(run, 32));
  return {bytes, mean_run * static_cast<double>(element), static_cast<double>(tile_run * element),
          static_cast<double>(common * element)};
}

// The share of a window's places that its signal fills.
double window_share(const Stage& stage, const Operand& operand) {
  return std::min(1.0, static_cast<double>(operand.places) /
                           static_cast<double>(std::max<Word>(1, stage.radix * stage.point.step[sum::place])));
}

struct Instructions {
  double arithmetic, twiddles, accesses, indices, folds, windows, expressions;
  [[nodiscard]] double all() const {
    return arithmetic + twiddles + accesses + indices + folds + windows + expressions;
  }
};

Instructions instructions_of(const Stage& stage) {
  if (stage.stretch > 0) return {};
  const auto radix = static_cast<double>(stage.radix);
  const bool real = stage.operation == operation::from_reals || stage.operation == operation::to_reals;
  const double bins = real ? std::floor(radix / 2) + 1 : radix;
  const double butterfly = operations_per_point(static_cast<int>(stage.radix)) * radix;
  const double windows = static_cast<double>(stage.source.windowed() + stage.sink.windowed()) * radix * 0.5 +
                         static_cast<double>(stage.source.chirped + stage.sink.chirped) * radix * 2.5;
  const bool merges = stage.twiddles == twiddles::before && !real && absorbs_twiddles(stage.radix);
  // Some of the 8 instructions of packing are on integers, which run at half the rate.
  const auto converting = [](const Operand& own) {
    return own.element == element::packed ? 11 : own.element != element::native && !own.outermost ? 4 : 0;
  };
  const double packing = radix * (converting(stage.source) + converting(stage.sink));
  return {.arithmetic = packing + (stage.operation == operation::convolve ? 2 * butterfly + 5 * radix
                                   : real                                 ? butterfly * 0.55
                                                                          : butterfly),
          .twiddles = stage.twiddles == twiddles::none ? 0
                      : twiddles_alone(stage)          ? 30
                                                       : (merges ? 4.5 : 8) * (bins - 1) + (bins > 5 ? 18 : 8),
          .accesses = radix * (looks_up(stage) ? 3 : 1) + bins + (stage.source.outermost ? radix / 2 : 0) +
                      (stage.sink.outermost ? 2 * radix : 0),
          .indices = (8 + 6 * static_cast<double>(stage.loop_count)) /
                     (stage.slab % inner_butterflies(stage) == 0 && stage.radix == 1 ? 0.5 + 0.5 * stage.together : 1),
          .folds = stage.source.folded() || stage.sink.folded() || stage.filter.folded()
                       ? bins * (stage.point.step[sum::frequency + 2] > 0 ? 3 : 9) + 15
                       : 0,
          .windows = windows,
          .expressions = static_cast<double>(stage.source.expression.instructions * points_at(stage, sum::source) +
                                             stage.filter.expression.instructions * stage.radix +
                                             stage.sink.expression.instructions * points_at(stage, sum::sink))};
}

// How many more turns a warp's access of the tile takes, where its threads run along a permuted digit.
double permuted_conflicts(const Stage& stage, int point_bytes) {
  const auto is_permuted = [](const Operand& own) { return own.permuted || (own.looked_up > 0 && !own.global); };
  if (!is_permuted(stage.source) && !is_permuted(stage.sink)) return 0;
  double runs = 128.0 / point_bytes;
  for (int i = 0; i < stage.loop_count && stage.loops[i].step[sum::place] == 0; ++i)
    runs /= static_cast<double>(stage.loops[i].count);
  return std::max(0.0, 0.5 * std::log2(runs) + 0.2);
}

// The bytes of a tile's other arrays, which an expression loads or stores beside the operand's own.
struct SideBytes {
  double loaded = 0;
  double moved = 0;
  double sectors = 0;  // their bytes, with what each request does not use
  double lines = 0;
};

SideBytes side_bytes_of(const Stage& stage) {
  SideBytes all;
  for (const auto& [side, operand] : {std::pair<int, const Operand*>{sum::source, &stage.source},
                                      {sum::filter, &stage.filter},
                                      {sum::sink, &stage.sink}}) {
    const Workload& own = operand->expression;
    if (own.loaded_bytes + own.moved_bytes == 0) continue;
    Word run = reads_short_rows(side, *operand) ? 32 : 1;
    for (int i = 0; i < stage.loop_count && stride_of(stage.loops[i], side, *operand) == run; ++i)
      run *= stage.loops[i].count;
    const auto run_bytes = static_cast<double>(std::min<Word>(run, 32) * own.leading_bytes);
    const auto points = static_cast<double>(own_butterflies(stage) * points_at(stage, side));
    const double bytes = points * static_cast<double>(std::max(own.loaded_bytes, own.moved_bytes));
    all.loaded += points * static_cast<double>(own.loaded_bytes);
    all.moved += points * static_cast<double>(own.moved_bytes);
    all.sectors += bytes * (1 + 16 / run_bytes);
    all.lines += bytes * (1 + 64 / run_bytes);
  }
  return all;
}

// The bytes of a window's tables, and of the arrays that all signals share, which L2 should keep for the next group.
double reread_bytes(const LaunchPass& pass, const Launch& launch) {
  double bytes = 0;
  for (const Stage& stage : pass.tile.stages) {
    const SideBytes side = side_bytes_of(stage);
    bytes += std::max(side.loaded - side.moved, 0.0) * static_cast<double>(pass.tiling.group_tiles);
    if (stage.source.chirped) bytes += static_cast<double>(stage.source.places * launch.point_bytes);
    if (stage.operation != operation::convolve || stage.filter.expressed()) continue;
    Word entries = stage.radix;
    for (const auto loops : {std::span(stage.loops, stage.loop_count), std::span(pass.tiling.grid)}) {
      for (const Loop& loop : loops) entries *= loop.step[sum::filter] != 0 ? loop.count : 1;
    }
    bytes += static_cast<double>(entries * launch.point_bytes);
  }
  return bytes;
}

}  // namespace

Load load_of(const Launch& launch, Word footprint, const Card& card) {
  using namespace demand;
  Load load{};
  const auto l2 = static_cast<double>(card.l2_bytes);
  const auto sms = static_cast<double>(card.sm_count);
  const double cycle = 1 / static_cast<double>(card.megahertz);
  const double dram_byte = 1e-3 / static_cast<double>(card.gigabytes_per_second);
  const double l2_byte = cycle / (sms * 13);  // at the rate at which a copy through DRAM runs
  const double missing = std::clamp((static_cast<double>(footprint) / l2 - 0.45) / 0.75, 0.0, 1.0);
  const bool joined = launch.passes.size() > 1;
  const bool doubles = launch.point_bytes == 16;

  double all_tiles = 0;
  double reread = 0;
  for (const LaunchPass& pass : launch.passes) {
    all_tiles += static_cast<double>(pass.tiling.tiles);
    if (joined) reread += reread_bytes(pass, launch);
  }
  // The busiest SM sets the time.
  const double sm_tiles = std::ceil(all_tiles / sms);
  // A cluster lies within one group of about 16 SMs.
  const int in_whole_clusters = 16 * launch.resident_blocks / launch.cluster_blocks * launch.cluster_blocks;
  const double resident = std::min(sm_tiles, in_whole_clusters / 16.0);
  const double waves = std::ceil(sm_tiles / resident) * 0.5 + sm_tiles / resident * 0.5;
  double moving = 0;  // the time in which one block after another loads and stores
  double code = 0;
  for (const LaunchPass& pass : launch.passes) {
    for (const Stage& stage : pass.tile.stages)
      code += instructions_of(stage).all() * static_cast<double>(stage.together);
  }
  load[fixed_launch] = 1;
  load[fixed_counters] = joined;
  // With one group, each joined pass waits for the whole of the one before.
  if (joined && launch.groups == 1)
    load[fixed_lone_group] = static_cast<double>((std::ssize(launch.passes) - 1) * launch.group_bytes) * l2_byte;
  load[fixed_first_fetches] = launch.prefetch_lead > 0;
  load[fixed_code] = code / 1000;

  for (const LaunchPass& pass : launch.passes) {
    const auto tiles = static_cast<double>(pass.tiling.tiles);
    const double share = tiles / all_tiles;
    const Stage& first = pass.tile.stages.front();
    const Stage& last = pass.tile.stages.back();
    const Access read = access_of(pass, sum::source, launch.point_bytes, window_share(first, first.source));
    const Access written = access_of(pass, sum::sink, launch.point_bytes, window_share(last, last.sink));
    const auto overlap = static_cast<double>(std::max<Word>(first.source.recurs, 1));
    const double from_dram = &pass == &launch.passes.front() ? missing / overlap : 0;
    const double to_dram = &pass == &launch.passes.back() ? missing : 0;
    load[dram_bytes] += tiles * (read.bytes * from_dram + written.bytes * to_dram) * dram_byte;
    // Short runs cost the opening of DRAM's rows, which more bandwidth does not speed up. The blocks of one row fill
    // them together.
    const bool late = pass.tiling.sharing.late();
    const double run_byte = late ? dram_byte : l2_byte;
    load[launch.prefetch_lead > 0 ? dram_prefetched_reads : dram_short_reads] +=
        tiles * from_dram * read.bytes / read.tile_run * (read.alignment < 64 ? 128 : 64) * run_byte;
    load[dram_short_writes] += tiles * to_dram * written.bytes / written.tile_run * 64 * run_byte;
    // A sector that another group fills up leaves L2 in between, and is read again.
    if (joined && written.tile_run < 32)
      load[dram_part_sectors] += tiles * to_dram * written.bytes / written.tile_run * 64 * run_byte;
    // Joined passes let L2 drop their output early, before another block has filled the line.
    if (joined && written.tile_run < 128) load[fixed_half_lines] += tiles * to_dram * written.bytes * 2 * run_byte;
    if (joined && read.tile_run < 128) load[fixed_half_line_reads] += tiles * from_dram * read.bytes * 2 * run_byte;
    // Runs that end inside a line leave the rest of it to another block.
    if (written.alignment < 128 && written.tile_run < 1024) {
      load[l2_shared_lines] += tiles * written.bytes / written.tile_run * 128 * l2_byte;
      if (last.sink.folded())
        load[dram_far_writes] += tiles * to_dram * written.bytes / written.tile_run * 256 * run_byte;
    }
    // Nor does bandwidth help while only a narrow band of columns is in flight.
    if (!joined && !late) {
      const double band = sms * resident / launch.cluster_blocks * read.tile_run;
      load[fixed_narrow_band] +=
          tiles * read.bytes * 2 * from_dram * std::max(0.0, 1 - band / 4096) * std::max(0.0, l2_byte - dram_byte);
    }
    if (pass.window >= 0 && launch.tabled && first.source.windowed() + last.sink.windowed() < 2)
      load[l2_tables] += tiles * static_cast<double>(pass.tiling.points * launch.point_bytes) * l2_byte;
    if (&pass != &launch.passes.back()) {
      load[dram_large_groups] += tiles * written.bytes * dram_byte * static_cast<double>(launch.group_bytes) / l2 * 4;
      load[l2_crowding] += tiles * written.bytes * launch.crowding * l2_byte;
      load[dram_spilled] += tiles * written.bytes * 2 * dram_byte *
                            std::clamp(static_cast<double>(launch.resting_bytes) / l2 * 3 - 0.75, 0.0, 1.0);
      load[fixed_crowding_tables] +=
          tiles * written.bytes * 2 * dram_byte * std::min(reread / l2 * 4, 1.0) *
          std::clamp((static_cast<double>(launch.resting_bytes) + reread) / l2 * 3 - 0.75, 0.0, 1.0);
      if (launch.discards == 0)
        load[dram_spilled_ring] +=
            tiles * written.bytes * dram_byte *
            std::clamp(static_cast<double>(launch.slots * launch.slot_bytes) / l2 * 2.5 - 0.5, 0.0, 1.0);
    }
    load[l2_written_sectors] += tiles * written.units(32) * 16 * l2_byte;
    load[l2_read_lines] += tiles * read.units(128) / overlap * 64 * l2_byte;
    // Frames whose bins become real numbers leave L2 idle enough to merge their sectors.
    const bool powers = overlap > 1 && last.sink.expressed() && last.sink.expression.leading_bytes < launch.point_bytes;
    load[powers ? l2_partial_powers : l2_partial_writes] += tiles * written.partial_sectors() * 16 * l2_byte;

    const double sm_cycle = sm_tiles * share * cycle;
    const double wave = waves * share;
    const double unfetched = launch.prefetch_lead > 0 ? 0 : from_dram;
    // A load in flight holds a line of L1.
    const double l1_fills =
        first.stretch > 0 ? 0 : read.units(128) * 128 / static_cast<double>(launch.l1_bytes) * sm_tiles * share;
    load[latency_starved_dram] += l1_fills * 0.5 * unfetched;
    load[fixed_starved] += l1_fills * 0.1;
    // Between an SM and L2, a request for a part of a line takes as long as one for all of it.
    load[requests_read] += read.units(128) / overlap * 2 * sm_cycle;
    load[requests_written] += written.units(128) * 2 * sm_cycle;
    load[latency_stores] += wave * written.units(128) * 4 * cycle;
    load[fixed_l2_bytes] += tiles * (read.units(32) / overlap + written.units(32)) * 4 * l2_byte;
    if (launch.prefetch_lead > 0 && launch.prefetch_bytes == 0) {
      load[issue_prefetches] +=
          read.bytes / overlap / launch.point_bytes / 32 * sm_cycle * (first.source.folded() ? 2 : 1);
    }
    load[latency_block] += wave;
    load[fixed_conflicts] +=
        pass.tile.conflicts * static_cast<double>(pass.tiling.points * launch.point_bytes) / 128 * sm_cycle;
    if (launch.cluster_blocks > 1) {
      // A narrow point costs as much, since the requests count.
      const double remote_bytes =
          static_cast<double>(pass.tiling.points * launch.point_bytes) * (1 - 1.0 / launch.cluster_blocks);
      int exchanges = 0;
      for (const Stage& stage : pass.tile.stages) {
        if (stage.source.remote + stage.sink.remote == 0) continue;
        load[stage.sink.remote > 0 ? l2_remote_writes : l2_remote_reads] += remote_bytes / 16 * sm_cycle;
        ++exchanges;
      }
      // Its barrier stalls all the blocks at once, and nothing overlaps with what they then fetch.
      if (late) {
        load[pass.tile.stages[1].sink.remote == 0 ? fixed_late_fetches : fixed_late_sends] +=
            remote_bytes / 16 * sm_cycle / resident;
      } else {
        load[latency_exchanges] += exchanges * wave;
        load[fixed_window_fetches] += (exchanges - 1) * remote_bytes / 32 * sm_cycle / std::sqrt(resident);
      }
      // With fewer than four warps, a block has little else to do while it waits for the others.
      if (late || exchanges > 1)
        load[fixed_thin_fetches] += remote_bytes / 16 * sm_cycle * std::max(0.0, 128.0 / launch.threads - 1);
      load[l1_remote_alone] += exchanges * remote_bytes / 64 * sm_cycle / resident;
      load[l1_remote] += exchanges * remote_bytes / 64 * sm_cycle;
      load[latency_cluster_blocks] += exchanges * wave * launch.cluster_blocks / 16;
      // After the first wave, a cluster starts only once there is room for all its blocks.
      load[latency_later_clusters] += exchanges * (wave - 1) * launch.cluster_blocks / 16;
      load[latency_remote] += exchanges * wave * remote_bytes / 32 * cycle;
    }
    if (&pass != &launch.passes.front() || (launch.slots > 0 && pass.tile.stages.size() == 1))
      load[latency_poll] += wave;
    moving += wave * (read.units(32) + written.units(32)) * cycle;
    for (const Stage& stage : pass.tile.stages) {
      if (stage.stretch > 0) {
        load[latency_bulk] += wave;
        if (stage.source.global) load[latency_dram] += wave * unfetched;
        continue;
      }
      const Instructions each = instructions_of(stage);
      const auto warps = static_cast<double>(ceil_div<Word>(own_butterflies(stage), 32));
      const double issued = warps / 4 * sm_cycle;
      const double slow = doubles ? static_cast<double>(card.singles_per_double) - 1 : 0;
      load[issue_arithmetic] += each.arithmetic * issued;
      load[issue_double] += (each.arithmetic + each.twiddles) * issued * slow;
      const bool returns = pass.window >= 0 && first.twiddles == twiddles::after && stage.twiddles == twiddles::before;
      const bool keeps = returns && !stage.recomputes && own_butterflies(stage) <= stage.together * launch.threads;
      load[keeps ? issue_kept_twiddles : issue_twiddles] += each.twiddles * issued;
      load[issue_few_warps] += each.all() * issued * 4 / (resident * std::min(warps, launch.threads / 32.0));
      if (stage.source.folding.pairs_edges || stage.sink.folding.pairs_edges || stage.filter.folding.pairs_edges)
        load[issue_edges] += each.folds * issued;
      // Code that outgrows the instruction cache runs slower.
      load[issue_code] += each.all() * issued * std::clamp(code / 3000 - 0.6, 0.0, 2.0);
      const double wavefronts = warps * launch.point_bytes / 4 * sm_cycle;
      load[l1_shared] += wavefronts * static_cast<double>((stage.source.global ? 0 : points_at(stage, sum::source)) +
                                                          (stage.sink.global ? 0 : points_at(stage, sum::sink)));
      load[l1_tables] += wavefronts * static_cast<double>(stage.radix) *
                         (stage.operation == operation::convolve && !stage.filter.expressed()
                              ? 1
                              : 0.5 * static_cast<double>(stage.source.chirped + stage.sink.chirped));
      const double conflicts = permuted_conflicts(stage, launch.point_bytes) * wavefronts *
                               static_cast<double>(points_at(stage, stage.sink.permuted ? sum::sink : sum::source));
      load[l1_permuted] += conflicts;
      if (stage.source.remote + stage.sink.remote > 0) load[l2_remote_permuted] += conflicts * 8;
      const SideBytes side = side_bytes_of(stage);
      load[dram_bytes] += tiles * side.moved * missing * dram_byte;
      // L1 keeps what frames are multiplied by.
      if (stage.source.recurs <= 1 || side.moved > 0) load[l2_tables] += tiles * side.sectors * l2_byte;
      load[l1_tables] += side.lines / 128 * sm_cycle;

      const auto turns = static_cast<double>(ceil_div<Word>(own_butterflies(stage), launch.threads));
      const auto rounds = static_cast<double>(ceil_div<Word>(stage.slab, launch.threads * stage.blocks));
      const double work = each.all() + (each.arithmetic + each.twiddles) * slow;
      if (stage.source.global || (stage.operation == operation::convolve && launch.tabled) || stage.sink.chirped)
        load[latency_loads] += wave * rounds;
      if (side.loaded > 0) load[latency_loads] += wave * turns * std::ceil(static_cast<double>(stage.radix) / 16);
      if (stage.source.folding.pairs_edges && stage.point.step[sum::frequency + 2] == 0)
        load[latency_edges] += wave * turns * std::ceil(static_cast<double>(stage.radix) / 8);
      if (stage.source.global) load[latency_dram] += wave * rounds * unfetched;
      load[latency_turns] += wave * rounds;
      load[latency_thread] += wave * turns * work * cycle;
      load[latency_issue] += wave * std::ceil(warps / 4) * work * cycle;
    }
  }
  // While the first blocks load and the last ones compute, nothing overlaps.
  const double serial = load[latency_issue] + moving;
  load[fixed_ramp] = serial / waves * resident * (joined ? 2 : 1);
  // Nor does much where an SM has few blocks.
  if (joined) load[fixed_joined_blocks] = load[dram_bytes] * launch.resident_blocks / 4;
  const auto tile_bytes = static_cast<double>(launch.passes.front().tiling.points * launch.point_bytes);
  if (!joined) load[fixed_small_tiles] = load[dram_bytes] * std::max(0.0, 8192 / tile_bytes - 1) / 16;
  if (launch.cluster_blocks == 1) load[fixed_alone] = serial / resident;
  if (launch.cluster_blocks > 1 && sm_tiles > 1) load[fixed_cluster_ramp] = load[fixed_ramp];
  return load;
}

double microseconds_of(const Load& load) {
  std::array<double, static_cast<int>(Resource::count)> busy{};
  for (int i = 0; i < demand::count; ++i) busy[static_cast<int>(weights[i].resource)] += weights[i].value * load[i];
  double powers = 0;
  for (std::size_t i = 1; i < busy.size(); ++i) powers += std::pow(busy[i], smoothness);
  return busy[0] + std::pow(powers, 1 / smoothness);
}

}  // namespace onetrip
