#include "onetrip/planner/sharing.hpp"

#include <cmath>
#include <map>

#include "fftmath/bits.hpp"
#include "onetrip/planner/factors.hpp"

namespace onetrip {
namespace {

// The radix that shares the tile most evenly in the fewest stages, unless the real digit has settled it.
int shared_radix(const Piece& piece, const PassRecipe& choice) {
  int best = piece.real_radix;
  double least = 1e30;
  for (int radix = 2; piece.real_radix == 0 && radix <= max_radix; ++radix) {
    if (piece.length / piece.prime % radix != 0 || radices_for(radix, choice.largest_radix).size() > 1) continue;
    const auto stages = static_cast<double>(radices_for(piece.length / radix, choice.largest_radix).size());
    const double cost = (stages + 4) * ceil_div(radix, choice.cluster) / radix * (1 + 1e-3 * std::abs(radix - 16));
    if (cost < least) least = cost, best = radix;
  }
  return best;
}

Sharing early_sharing(const PassShape& shape, const PassRecipe& choice) {
  const auto real = std::ranges::max_element(shape.pieces, {}, &Piece::real_radix);
  const int radix = shared_radix(*real, choice);
  const int bins = real->real_radix > 0 ? radix / 2 + 1 : radix;
  if (bins < 2 || (shape.pieces.size() == 1 && radix == real->length)) return {};
  const int each = ceil_div(bins, choice.cluster);
  return {
      .blocks = ceil_div(bins, each), .piece = static_cast<int>(real - shape.pieces.begin()), .bins = {radix, each}};
}

// The first three radices that share a row most evenly in the fewest stages, with `run` points in a row at both ends.
Sharing best_late_sharing(const Piece& row, const PassRecipe& choice, int run) {
  std::vector<int> radices;
  for (int radix = 2; radix <= max_radix; ++radix) {
    if (row.length % radix == 0 && radices_for(radix, choice.largest_radix).size() == 1) radices.push_back(radix);
  }
  const auto shortfall = [&](Word points) { return std::max(0.0, std::log2(run / static_cast<double>(points))); };
  Sharing best;
  double least = 1e30;
  for (const int first : row.real_radix > 0 ? std::vector{row.real_radix} : radices) {
    for (const int second : radices) {
      const Dealt bins{second, ceil_div(second, choice.cluster)};
      const int blocks = ceil_div(second, bins.each);
      for (const int third : radices) {
        const Dealt points{third, ceil_div(third, blocks)};
        if (row.length % (Word{first} * second * third) != 0 || ceil_div(third, points.each) != blocks) continue;
        const Word rest = row.length / first / second / third;
        const double stages = 7 + static_cast<double>(radices_for(rest, choice.largest_radix).size()) +
                              shortfall(Word{first} * bins.each) + shortfall(rest * points.each);
        const double cost = stages * std::max(1.0 * bins.each / second, 1.0 * points.each / third) *
                            (1 + 1e-3 * (std::abs(second - 16) + std::abs(first - third)));
        if (cost < least) least = cost, best = {blocks, 0, bins, first, points};
      }
    }
  }
  return best;
}

Sharing late_sharing(const PassShape& shape, const PassRecipe& choice) {
  const Piece& row = shape.pieces.front();
  if (shape.pieces.size() > 1 || row.weight > 1 || row.prime > 1 || shape.convolves) return {};
  const auto run = static_cast<int>(choice.run_bytes / shape.bytes(shape.sink));
  thread_local std::map<std::array<Word, 5>, Sharing> known;
  const auto [entry, is_new] =
      known.try_emplace({row.length, row.real_radix, choice.largest_radix, choice.cluster, run});
  if (is_new) entry->second = best_late_sharing(row, choice, run);
  return entry->second;
}

// The steps from one of the bins that are dealt out to the next. A convolution's differ only in their filter.
Loop step_of_bin(const PassShape& shape, const Sharing& sharing) {
  const Piece& piece = shape.pieces[sharing.piece];
  Loop bin{};
  if (shape.filter.expressed()) {
    std::copy_n(piece.in.step + sum::frequency, 3, bin.step + sum::frequency);
    bin.step[sum::real_digit] = piece.real_radix > 0;
  } else if (shape.convolves) {
    bin.step[sum::filter] = piece.length / sharing.bins.radix;
  } else {
    bin = piece.real_radix > 0 && !sharing.late() ? piece.real_out : piece.out;
    if (piece.real_radix == 0 && sharing.late()) bin = scaled(bin, sharing.earlier_radix, 0);
    bin.step[sum::source] = bin.step[sum::angle] = 0;
    std::fill_n(bin.step + sum::source_position, 3, 0);
  }
  if (shape.twiddles_ahead()) bin.step[sum::angle] = std::max(sharing.earlier_radix, 1);
  return bin;
}

}  // namespace

void share_among_cluster(const PassShape& shape, const PassRecipe& choice, Tiling& tiling, int& bound) {
  Sharing sharing = choice.sends_late ? late_sharing(shape, choice) : early_sharing(shape, choice);
  if (sharing.blocks == 1) return;
  const Word whole = tiling.points;
  tiling.points = 0;
  const auto deal = [&](Dealt& digit, int values) {
    tiling.points = std::max(tiling.points, whole / values * digit.each);
    if (values % digit.each == 0) return;
    digit.bound = bound++;
    tiling.limits[digit.bound] = values;
  };
  const bool halved = shape.pieces[sharing.piece].real_radix > 0 && !sharing.late();
  deal(sharing.bins, halved ? sharing.bins.radix / 2 + 1 : sharing.bins.radix);
  if (sharing.late()) deal(sharing.points, sharing.points.radix);

  Loop bin = step_of_bin(shape, sharing);
  if (sharing.bins.bound > 0) bin.step[sum::bound + sharing.bins.bound] = 1;
  tiling.grid.push_back(scaled(bin, sharing.bins.each, sharing.blocks));
  tiling.group_tiles = sharing.blocks;
  tiling.sharing = sharing;
}

}  // namespace onetrip
