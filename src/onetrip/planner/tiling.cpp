#include <cmath>
#include <limits>
#include <utility>

#include "fftmath/bits.hpp"
#include "onetrip/planner/sharing.hpp"

namespace onetrip {
namespace {

constexpr Word far = std::numeric_limits<Word>::max();

Word nonzero(Word stride) { return stride == 0 ? far : stride; }

// Widens the chunks until the tile holds `run_bytes` of neighbouring memory on that side, if the layout has so many.
void take_run(const PassShape& shape, const std::vector<Loop>& others, int side, Word run_bytes,
              std::vector<Word>& chunks) {
  const Operand& operand = side == sum::source ? shape.source : shape.sink;
  struct Extent {
    Word stride;
    Word size;
    int other;
  };
  std::vector<Extent> extents;
  for (const Piece& piece : shape.pieces) {
    const bool halved = side == sum::sink && piece.real_radix > 0;
    const Word stride = stride_of(side == sum::source ? piece.in : halved ? piece.real_out : piece.out, side, operand);
    if (piece.length > 1) extents.push_back({nonzero(stride), piece.length, -1});
  }
  for (std::size_t i = 0; i < others.size(); ++i)
    extents.push_back({nonzero(stride_of(others[i], side, operand)), others[i].count, static_cast<int>(i)});
  std::ranges::sort(extents, {}, &Extent::stride);

  const Word wanted = run_bytes / shape.bytes(operand);
  for (const Extent& extent : extents) {
    if (extent.stride >= wanted) return;
    if (extent.other >= 0)
      chunks[extent.other] = std::max(chunks[extent.other], std::min(extent.size, ceil_div(wanted, extent.stride)));
  }
}

// Near `wanted`, in whole units, and with little overhang.
Word even_chunk(Word size, Word wanted, Word unit) {
  if (wanted * 9 >= size * 8) return size;
  while (unit > wanted) unit /= 2;
  Word best = unit;
  double least = 1e30;
  // A long dimension has little overhang, and a round chunk suits the warps.
  if (size > 64 * wanted) unit = std::max<Word>(unit, (Word{1} << log2_of(wanted + 1)) / 8);
  for (Word chunk = std::max(unit, wanted * 2 / 3 / unit * unit); chunk <= wanted * 9 / 8; chunk += unit) {
    const double overhang = static_cast<double>(ceil_div(size, chunk) * chunk) / static_cast<double>(size);
    const double cost = (size > 64 * wanted ? 1 : overhang) +
                        0.15 * std::abs(std::log(static_cast<double>(chunk) / static_cast<double>(wanted)));
    if (cost < least) least = cost, best = chunk;
  }
  return best;
}

}  // namespace

void sort_by_stride(std::vector<Loop>& loops, int side, const Operand& operand) {
  std::ranges::sort(loops, {}, [&](const Loop& loop) { return nonzero(stride_of(loop, side, operand)); });
}

void merge_loops(std::vector<Loop>& loops) {
  std::size_t kept = 0;
  for (const Loop& loop : loops) {
    if (loop.count == 1) continue;
    if (kept > 0 && std::ranges::equal(scaled(loops[kept - 1], loops[kept - 1].count, 0).step, loop.step)) {
      loops[kept - 1].count *= loop.count;
    } else {
      loops[kept++] = loop;
    }
  }
  loops.resize(kept);
}

Tiling tiling_of(const PassShape& shape, const PassRecipe& choice) {
  std::vector<Loop> others = shape.others;
  sort_by_stride(others, sum::source, shape.source);
  merge_loops(others);
  const auto nearest = [&](const Loop& loop) {
    return std::min(nonzero(stride_of(loop, sum::source, shape.source)),
                    nonzero(stride_of(loop, sum::sink, shape.sink)));
  };
  // Where the two sides run along different loops, the shorter may fit whole, which leaves no ragged sectors.
  std::ranges::sort(others, {}, [&](const Loop& loop) { return std::pair(nearest(loop), loop.count); });

  // A tile is chosen as if the batch had no end, so that other batches share the kernel.
  constexpr Word endless = Word{1} << 40;
  const bool open_ended = shape.open_ended && !others.empty();
  const Word outermost = open_ended ? std::exchange(others.back().count, endless) : 0;

  std::vector<Word> chunks(others.size(), 1);
  take_run(shape, others, sum::source, choice.run_bytes, chunks);
  take_run(shape, others, sum::sink, choice.run_bytes, chunks);
  // Rows whose bins are neighbours in a filter's array share its sectors.
  for (std::size_t i = 0; shape.filter.expressed() && i < others.size(); ++i) {
    if (std::abs(others[i].step[sum::filter]) == 1)
      chunks[i] = std::clamp<Word>(std::min(choice.run_bytes, 64) / shape.point_bytes, chunks[i], others[i].count);
  }

  Tiling tiling;
  tiling.limits[0] = shape.group_limit;
  for (const Piece& piece : shape.pieces) tiling.points *= piece.bins();
  for (const Word chunk : chunks) tiling.points *= chunk;
  int bound = 1;
  if (choice.cluster > 1) share_among_cluster(shape, choice, tiling, bound);
  bool grows = !tiling.sharing.late();
  for (std::size_t i = 0; i < others.size(); ++i) {
    Loop loop = others[i];
    tiling.points /= chunks[i];
    const bool adjacent = stride_of(loop, sum::source, shape.source) == 1;
    const Word unit =
        nearest(loop) > 1 ? 1 : ceil_div<Word>(choice.run_bytes, shape.bytes(adjacent ? shape.source : shape.sink));
    const Word wanted = std::max(chunks[i], grows ? choice.tile_points / tiling.points : 1);
    Word chunk = even_chunk(loop.count, wanted, unit);
    const bool is_endless = loop.count == endless;
    if (is_endless) loop.count = outermost;
    while (bound == bounds && loop.count % chunk != 0) --chunk;
    grows = grows && chunk == loop.count;
    tiling.points *= chunk;
    if (loop.count % chunk != 0 || (is_endless && chunk > 1 && bound < bounds)) {
      loop.step[sum::bound + bound] = 1;
      tiling.limits[bound++] = loop.count;
    }
    if (chunk > 1) tiling.inside.push_back(scaled(loop, 1, chunk));
    tiling.grid.push_back(scaled(loop, chunk, ceil_div(loop.count, chunk)));
    const bool folds = shape.sink.folded() && std::any_of(loop.step + sum::frequency, loop.step + sum::count,
                                                          [](Word step) { return step != 0; });
    if (folds && tiling.mirrored_tiles == tiling.group_tiles) tiling.mirrored_tiles *= tiling.grid.back().count;
    tiling.group_tiles *= tiling.grid.back().count;
  }
  tiling.tiles = tiling.group_tiles;
  for (const Loop& loop : shape.groups) {
    tiling.grid.push_back(loop);
    tiling.tiles *= loop.count;
  }
  // A loop that runs once would be dropped.
  const Word more = open_ended && tiling.grid.back().count == 1 ? 2 : 1;
  if (more > 1) tiling.grid.back().count = more;
  merge_loops(tiling.grid);
  if (more > 1) tiling.grid.back().count /= more;
  return tiling;
}

}  // namespace onetrip
