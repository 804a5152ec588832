#include "onetrip/planner/stage_work.hpp"

#include <numeric>

#include "onetrip/kernels/stage.hpp"
#include "onetrip/planner/factors.hpp"

namespace onetrip {
namespace {

// L1 keeps a warp's rows from one request to the next. If they are this short, that beats a stage that copies them.
bool reads_short_rows(int side, const Operand& operand) {
  return side == sum::source && operand.expression.row > 0 && operand.expression.row <= 24;
}

// The share of a window's places that its signal fills.
double window_share(const Stage& stage, const Operand& operand) {
  return std::min(1.0, static_cast<double>(operand.places) /
                           static_cast<double>(std::max<Word>(1, stage.radix * stage.point.step[sum::place])));
}

}  // namespace

Word points_at(const Stage& stage, int side) {
  const bool halved = stage.operation == (side == sum::source ? operation::to_reals : operation::from_reals);
  return halved ? stage.radix / 2 + 1 : stage.radix;
}

Traffic traffic_of(const LaunchPass& pass, int side, int point_bytes) {
  const Stage& stage = side == sum::source ? pass.tile.stages.front() : pass.tile.stages.back();
  const Operand& operand = side == sum::source ? stage.source : stage.sink;
  const Word element = element_bytes(operand, point_bytes);
  const double bytes = static_cast<double>(own_butterflies(stage) * points_at(stage, side) * element) *
                       (operand.windowed() ? window_share(stage, operand) : 1) / std::exp2(operand.expression.halvings);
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

double permuted_conflicts(const Stage& stage, int point_bytes) {
  const auto is_permuted = [](const Operand& own) { return own.permuted || (own.looked_up > 0 && !own.global); };
  if (!is_permuted(stage.source) && !is_permuted(stage.sink)) return 0;
  double runs = 128.0 / point_bytes;
  for (int i = 0; i < stage.loop_count && stage.loops[i].step[sum::place] == 0; ++i)
    runs /= static_cast<double>(stage.loops[i].count);
  return std::max(0.0, 0.5 * std::log2(runs) + 0.2);
}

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

}  // namespace onetrip
