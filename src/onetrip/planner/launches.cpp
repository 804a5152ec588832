#include "onetrip/planner/launches.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "fftmath/bits.hpp"
#include "onetrip/kernels/tickets.hpp"
#include "onetrip/planner/backwards.hpp"
#include "onetrip/planner/blocks.hpp"

namespace onetrip {
namespace {

// The bytes of a tile's source if they are all in one stretch that no other tile reaches into, or 0.
Word source_stretch(const LaunchPass& pass, int point_bytes) {
  const Stage& stage = pass.tile.stages.front();
  if (stage.source.folded() || stage.source.windowed() || stage.source.looked_up > 0) return 0;
  Word span = 1 + (stage.point.count - 1) * stage.point.step[sum::source] * (stage.radix > 1);
  for (int i = 0; i < stage.loop_count; ++i) {
    if (stage.loops[i].step[sum::source] <= 0) return 0;
    span += (stage.loops[i].count - 1) * stage.loops[i].step[sum::source];
  }
  if (stage.operation == operation::from_reals)
    span += (stage.radix - stage.point.count) * stage.point.step[sum::source];
  const bool alone = std::ranges::all_of(pass.tiling.grid, [&](const Loop& loop) {
    return loop.step[sum::source] == 0 || loop.step[sum::source] >= span;
  });
  return alone ? span * element_bytes(stage.source, point_bytes) : 0;
}

// Data in L2 already gains nothing, and joined passes have no room there for more.
void plan_prefetch(Launch& launch, const Recipe& recipe, const Card& card) {
  const LaunchPass& pass = launch.passes.front();
  const Operand& operand = pass.tile.stages.front().source;
  const Word element = element_bytes(operand, launch.point_bytes);
  Word step = std::numeric_limits<Word>::max();
  const bool rows = operand.expression.row > 0 && recipe.pass_count == 1;
  bool ascends = operand.scattered.terms == 0 && (operand.expression.mapped == 0 || rows);
  for (const Loop& loop : pass.tiling.grid) {
    if (loop.step[sum::source] > 0) step = std::min(step, loop.step[sum::source] * element);
    // Along a window, the later tiles lie outside the input.
    ascends &= !operand.windowed() || loop.step[sum::place] == 0;
    ascends &= loop.step[sum::source] >= 0;
    launch.last_tile_offset += (loop.count - 1) * loop.step[sum::source] * element;
  }
  const bool shares = launch.cluster_blocks > 1 && pass.tiling.grid.front().step[sum::source] == 0;
  const Word parts = shares ? launch.cluster_blocks : 1;
  const Word held = pass.tiling.points * launch.point_bytes * parts;
  const bool window_in_order = operand.windowed() && operand.looked_up == 0;
  const bool scattered = rows || operand.folded() || window_in_order || pass.tiling.sharing.late();
  const Word stretch = !ascends ? 0 : scattered ? step : source_stretch(pass, launch.point_bytes);
  const bool whole = stretch > std::max(held / 8, 64 * parts) && stretch <= held * 5 / 4;
  const Word block_bytes = whole ? stretch / parts : pass.tiling.points * element * (operand.real ? 2 : 1);
  const std::vector<Loop>& grid = pass.tiling.grid;
  const bool moves_more = std::ranges::any_of(pass.tile.stages, [](const Stage& stage) {
    return stage.filter.expression.moved_bytes + stage.sink.expression.moved_bytes > 0;
  });
  if (moves_more && recipe.pass_count == 1 && launch.cluster_blocks == 1 && grid.size() == 1 &&
      pass.tiling.inside.size() <= 1)
    launch.whole_signals = grid.front().step[sum::signal];
  if (pass.tile.stages.size() == 1 || (window_in_order && !whole)) return;
  launch.prefetch_bytes = whole ? stretch : 0;
  // A block asks once its first stage is done, and by then a part of the next blocks has started. What comes much
  // earlier than needed falls out of L2 again.
  Word lead = card.sm_count * launch.resident_blocks / 4 + card.l2_bytes / 12 / std::max<Word>(block_bytes, 1);
  if (pass.tiling.sharing.late()) lead = lead * 7 / 10;
  launch.prefetch_lead = round_up(lead * recipe.lag_percent / 100 + 1, launch.cluster_blocks);
}

// Each pass trails the one before by a group, and by the tiles in flight. Less makes it wait; more lets its input
// fall out of L2.
bool schedule(Launch& launch, const PlacedLaunch& placed, const Recipe& recipe, const Card& card, Word& used) {
  Word round = 0;
  for (const LaunchPass& pass : launch.passes) round += pass.tiling.group_tiles;
  if (round >= 1 << 16 || placed.group_bytes > card.l2_bytes / 2) return false;
  const double wanted = 1.6 * static_cast<double>(card.sm_count * launch.resident_blocks) / static_cast<double>(round);
  const double room = static_cast<double>(card.l2_bytes) / 5.5 / static_cast<double>(placed.group_bytes) /
                      static_cast<double>(launch.passes.size() - 1);
  const double in_flight = std::min(wanted, room) * recipe.lag_percent / 100;
  launch.crowding = 1 - std::min(wanted, room) / wanted;
  // In rounds. The margins cover where a tile falls within its round.
  double lag = 0;
  double margin = 0;
  for (LaunchPass& pass : launch.passes) {
    const auto tiles = static_cast<double>(pass.tiling.group_tiles);
    if (&pass != &launch.passes.front()) lag += 1 + std::max(in_flight, margin + 2 / tiles);
    pass.lag = static_cast<Word>(std::ceil(lag * tiles));
    lag = static_cast<double>(pass.lag) / tiles;
    margin = 2 / tiles;
  }
  launch.groups = placed.groups;
  launch.group_bytes = placed.group_bytes;
  launch.blocks =
      static_cast<Word>(std::ceil((static_cast<double>(launch.groups) + lag) * static_cast<double>(round))) + 4;
  launch.resting_bytes =
      static_cast<Word>(std::min(lag, static_cast<double>(launch.groups)) * static_cast<double>(placed.group_bytes));
  launch.counter_offset = used;
  launch.counter_bytes = progress_counter(launch.groups, 0) * static_cast<Word>(sizeof(unsigned));
  used += round_up(launch.counter_bytes, workspace_alignment);
  if (placed.slot_bytes == 0) return true;

  margin += 2.0 / static_cast<double>(launch.passes.front().tiling.group_tiles);
  launch.slots = std::min(launch.groups, static_cast<Word>(std::ceil(lag + 1 + std::max(in_flight * 0.6, margin))));
  launch.slot_bytes = placed.slot_bytes;
  for (std::size_t i = 1; i < launch.passes.size(); ++i) {
    launch.passes[i - 1].sink.offset += used;
    launch.passes[i].source.offset += used;
  }
  used += launch.slots * launch.slot_bytes;

  const LaunchPass& last = launch.passes.back();
  const Word element = element_bytes(last.tile.stages.front().source, launch.point_bytes);
  const bool whole_lines = std::ranges::all_of(
      last.tiling.grid, [&](const Loop& loop) { return loop.step[sum::source] * element % 128 == 0; });
  // A large ring would be written to DRAM, unless its lines are dropped once they are read.
  if (launch.slots * launch.slot_bytes > card.l2_bytes / 2 && whole_lines && last.tiling.limits[1] == 0 &&
      last.tile.stages.size() > 1)
    launch.discards = source_stretch(last, launch.point_bytes);
  return true;
}

LaunchPass pass_of(const PlacedPass& own, const PassRecipe& choice, Word shared_budget) {
  LaunchPass pass{{}, tiling_of(own.shape, choice), own.source, own.sink, own.number, own.window};
  if (pass.tiling.grid.size() > max_loops || pass.tiling.points > 1 << 16) return pass;
  pass.tile = stages_of(own.shape, pass.tiling, choice, shared_budget);
  if (own.shape.backwards) turn_round(pass);
  return pass;
}

}  // namespace

std::optional<Launch> launch_of(const PlacedLaunch& placed, const Recipe& recipe, const Card& card, Finish finish,
                                Word& used) {
  Launch launch;
  launch.point_bytes = placed.passes.front().shape.point_bytes;
  if (placed.passes.size() > max_passes) return std::nullopt;
  for (const PlacedPass& own : placed.passes) {
    const PassRecipe& choice = recipe.passes[own.number];
    const bool alone =
        placed.passes.size() == 1 && choice.allows_cluster() && !choice.stages_source && !choice.stages_sink;
    if (choice.cluster > 1 && !(card.has_clusters && alone)) return std::nullopt;
    LaunchPass pass = pass_of(own, choice, 0);
    if (pass.tile.stages.empty()) return std::nullopt;
    launch.cluster_blocks = pass.tiling.sharing.blocks;
    launch.passes.push_back(std::move(pass));
  }
  const int leader = std::min(placed.passes.front().number, placed.passes.back().number);
  PassRecipe blocks = recipe.passes[leader];
  // Every warp meets the others at a late exchange. Where the data streams, four warps are the fastest.
  if (blocks.sends_late && placed.outgrows_l2 && recipe.real_radix == 0)
    blocks.points_per_thread = static_cast<int>(ceil_div<Word>(launch.passes.front().tiling.points, 128));
  if (!size_blocks(launch, blocks, card)) return std::nullopt;

  const Word shared_budget = most_padded_bytes(launch, card);
  for (std::size_t i = 0; finish == Finish::padded && i < placed.passes.size(); ++i) {
    const PlacedPass& own = placed.passes[i];
    launch.passes[i] = pass_of(own, recipe.passes[own.number], std::min(shared_budget, launch.shared_bytes * 5 / 4));
    launch.shared_bytes = std::max(launch.shared_bytes, launch.passes[i].tile.shared_bytes);
  }
  settle_registers(launch);

  // Data that is all in L2 gains nothing by it, and would wait for one more argument.
  launch.may_descend = placed.outgrows_l2;
  launch.blocks = launch.passes.front().tiling.tiles;
  if (launch.passes.size() > 1) {
    if (!schedule(launch, placed, recipe, card, used)) return std::nullopt;
  } else if (placed.outgrows_l2) {
    plan_prefetch(launch, recipe, card);
  }
  if (launch.blocks >= Word{1} << 31) return std::nullopt;
  return launch;
}

Word plan_rounds(std::vector<Launch>& launches, const Transform& transform, const Card& card) {
  const Word terms = transform.batch() / transform.kept_signals;
  Launch& launch = launches.front();
  if (launches.size() > 1 || launch.passes.size() > 1 || launch.cluster_blocks > 1 || !transform.numbers_signals)
    return terms;
  launch.sums = true;
  launch.may_descend = false;  // rounds take the signals in order
  // A round must end with a step of the grid's last loop, which runs over the signals.
  const Tiling& tiling = launch.passes.front().tiling;
  const Word step = tiling.grid.back().step[sum::signal];
  if (step == 0) return terms;
  const Word unit = step / std::gcd(step, transform.kept_signals);
  const Word unit_blocks = unit * transform.kept_signals / step * (tiling.tiles / tiling.grid.back().count);
  const Word resident = card.sm_count * launch.resident_blocks;
  // In waves of blocks. Storing and loading the partial sums takes about one more round.
  const auto time = [&](Word blocks, Word rounds) { return ceil_div(blocks, resident) * (rounds + 1); };
  Word best = terms;
  for (Word units = 1; units * unit < terms && (units == 1 || units * unit_blocks <= 8 * resident); ++units) {
    if (time(units * unit_blocks, ceil_div(terms, units * unit)) >= time(launch.blocks, ceil_div(terms, best)))
      continue;
    best = units * unit;
    launch.blocks = units * unit_blocks;
  }
  if (best < terms && launch.prefetch_lead > 0) launch.prefetch_lead = std::min(launch.blocks, resident);
  return best;
}

std::unique_ptr<Program> program_of(const Launch& launch) {
  auto program = std::make_unique<Program>();
  program->double_precision = launch.point_bytes == 16;
  program->threads = launch.threads;
  program->resident_blocks = launch.resident_blocks;
  program->cluster_blocks = launch.cluster_blocks;
  program->ring_bytes = launch.slot_bytes;
  program->discards = launch.discards;
  program->sums = launch.sums;
  for (const LaunchPass& own : launch.passes) {
    Pass& pass = program->passes[program->pass_count++];
    pass.stage_count = static_cast<Word>(own.tile.stages.size());
    std::ranges::copy(own.tile.stages, pass.stages);
    for (int i = 0; i < bounds; ++i) pass.bounded[i] = own.tiling.limits[i] > 0;
    pass.mirrored_tiles = own.tiling.mirrored_tiles;
    if (launch.passes.size() > 1) pass.tiles = own.tiling.group_tiles;
    pass.descending_tiles = launch.descending_tiles(own);
    pass.grid_count = static_cast<Word>(own.tiling.grid.size());
    std::ranges::copy(own.tiling.grid, pass.grid);
    if (pass.grid_count > 0) pass.grid[pass.grid_count - 1].count = 0;
  }
  Pass& first = program->passes[0];
  first.prefetch_bytes = launch.prefetch_bytes;
  first.whole_signals = launch.whole_signals;
  first.prefetches = launch.prefetch_lead > 0;
  return program;
}

}  // namespace onetrip
