#include "onetrip/general/tiles.hpp"

#include <bit>

#include "fftmath/bits.hpp"
#include "onetrip/planner/factors.hpp"

namespace onetrip::general {
namespace {

constexpr int warp = 32;
// Four blocks on an SM hide each other's loads.
constexpr int usual_blocks = 4;
// Each line takes shared memory for its addresses.
constexpr int most_lines = 256;

int threads_for(const StepStage& stage) {
  const auto butterflies = static_cast<int>(stage.butterflies.value);
  if (stage.radix <= largest_butterfly) return ceil_div(butterflies, held_points / stage.radix);
  return ceil_div(butterflies * ceil_div(stage.radix / 2 + 1, summed_pairs), held_points / 2 / summed_pairs);
}

// Threads mostly keep to a line. Short rows would leave each too few neighbours, so there they keep to a point.
Walk walk_of(const Operand& operand, int points, int width, int threads) {
  const int each = threads / width;
  if (operand.across) return {.side = Divisor::by(width), .rows = each, .points = each};
  const int rows = threads / points;
  if (each < 16 && rows > 0 && (each < 4 || 4 * rows * points >= 3 * threads))
    return {.side = Divisor::by(points), .rows = rows, .lines = rows};
  return {.side = Divisor::by(each), .rows = width, .points = each};
}

}  // namespace

BlockSize Tiler::lay_out(Step& step, int width, bool transforms) const {
  const int banks = 128 / point_bytes_;
  const int length = step.length;
  step.width = Divisor::by(width);
  // At the ends, threads may run along points or across lines, and either way meet different banks.
  const int shift = std::max(banks / width, 1);
  const int pitch = length + (shift - length % (2 * shift) + 2 * shift) % (2 * shift);
  step.ends = width % 2 == 1 ? Spacing{1, width, width} : Spacing{pitch, 1, 1};
  int extent = width * (width % 2 == 1 ? length : pitch);
  int threads = ceil_div(width * length, held_points);

  step.stage_count = 0;
  int span = 1;
  Spacing from = step.ends;
  for (const int radix : radices_for(transforms ? length : 1, largest_butterfly)) {
    const int rest = length / span / radix;
    // An odd multiple of a run keeps the runs that a warp writes apart.
    const Spacing between{1, width, width * span * (width * span < banks ? radix | 1 : radix)};
    StepStage& stage = step.stages[step.stage_count++];
    stage = {.radix = radix,
             .span = Divisor::by(span),
             .butterflies = Divisor::by(width * length / radix),
             .rest = rest,
             .turn = 1.0 / (rest * radix),
             .exact_turn = Angle::of(1, rest * radix),
             .from = from,
             .to = rest > 1 ? between : step.ends};
    if (rest > 1) extent = std::max(extent, between.high * rest);
    threads = std::max(threads, threads_for(stage));
    from = stage.to;
    span *= radix;
  }
  step.lines_at = ceil_div(extent * point_bytes_, 16) * 16;
  step.roots_at = step.lines_at + (step.filters ? 3 : 2) * width * static_cast<int>(sizeof(Line));
  return {ceil_div(threads, warp) * warp, step.roots_at + largest_summed_prime * point_bytes_};
}

bool Tiler::allows(const BlockSize& size) const {
  return size.threads <= (point_bytes_ == 16 ? most_threads<double> : most_threads<float>) &&
         size.shared_bytes <= card_.shared_bytes_per_block;
}

bool Tiler::fits(Word length, int run_bytes) const {
  const int width = ceil_div(run_bytes, point_bytes_);
  if (length * width > Word{held_points} * most_threads<float>) return false;
  Step step;
  step.length = static_cast<int>(length);
  step.filters = true;
  return allows(lay_out(step, width, true));
}

BlockSize Tiler::tile(Step& step, bool transforms) const {
  const int usual = (point_bytes_ == 16 ? most_threads<double> : most_threads<float>) / usual_blocks;
  const double threads_of_line = lay_out(step, warp, transforms).threads / double{warp};
  // Small data is spread over the card.
  const double threads = std::clamp<double>(
      static_cast<double>(step.lines) * threads_of_line / static_cast<double>(2 * card_.sm_count), warp, usual);
  int width = std::clamp(static_cast<int>(threads / threads_of_line), 1, most_lines);
  if (step.source.across || step.sink.across) {
    const int run_bytes = threads_of_line * 64 / point_bytes_ <= 2 * threads ? 64 : 32;
    const int unit = 128 / point_bytes_;
    width = std::max(width >= unit ? width / unit * unit : static_cast<int>(std::bit_floor<unsigned>(width)),
                     run_bytes / point_bytes_);
  } else if (width < 16 && !is_power_of_two(width)) {
    width -= 1 - width % 2;
  }
  width = static_cast<int>(std::min<Word>(width, std::bit_ceil<std::uint64_t>(step.lines)));
  BlockSize size = lay_out(step, width, transforms);
  while (!allows(size) && width > 1) size = lay_out(step, width /= 2, transforms);
  // Each root of a prime has a thread.
  size.threads = std::max(size.threads, largest_summed_prime + 1);
  size.threads = std::max(size.threads, ceil_div(width, warp) * warp);
  for (Operand* operand : {&step.source, &step.sink, &step.filter})
    operand->walk = walk_of(*operand, std::max(step.length, operand->points), width, size.threads);
  return size;
}

}  // namespace onetrip::general
