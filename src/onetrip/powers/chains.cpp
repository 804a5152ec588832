#include "onetrip/powers/chains.hpp"

#include <algorithm>

namespace onetrip::powers {
namespace {

using Kernels = std::vector<const Kernel*>;

constexpr int max_log2_length = 30;  // positions inside a signal are 32-bit
// Enough for a launch's start and end not to matter.
constexpr Word scratch_target_bytes = Word{512} << 20;

Word group_tiles(const Kernel& kernel) { return Word{kernel.length} * kernel.columns / kernel.tile_points; }

bool fits(const Kernel& kernel, const Card& card) {
  constexpr int static_shared_bytes = 16;
  if (kernel.shared_bytes + static_shared_bytes > card.shared_bytes_per_block) return false;
  // A large L2 is two halves that copy each other's lines, and the input and output stream through it too.
  if (kernel.design == Design::fused) return group_tiles(kernel) * kernel.tile_bytes() <= card.l2_bytes / 3;
  return kernel.design != Design::cluster || card.has_clusters;
}

bool can_start(const Kernel& kernel, const Dense& dense) {
  if (dense.image_width > 0 && kernel.design == Design::rows) return kernel.length == dense.image_width;
  if (kernel.image_width != dense.image_width) return false;
  if (kernel.part == Part::first) return Word{kernel.length} * kernel.columns <= dense.length;
  return kernel.part == Part::whole && kernel.length == dense.length;
}

// After `launches` that have built spectra of `done` points. The first pass sorts the digits of at most two more.
bool can_follow(const Kernel& kernel, std::size_t launches, Word done, const Dense& dense) {
  const Word reached = done * kernel.length;
  if (kernel.part == Part::last) return launches == 1 && reached == dense.length && kernel.columns <= done;
  return kernel.part == Part::later && (launches == 1 ? reached <= dense.length : reached == dense.length);
}

// Extends `start`, which has built spectra of `done` points, in every way that ends the transform.
void extend(Kernels& start, Word done, const Dense& dense, const Kernels& usable, std::vector<Kernels>& found) {
  if (done == dense.length && !start.empty()) return found.push_back(start);
  for (const Kernel* kernel : usable) {
    if (!(start.empty() ? can_start(*kernel, dense) : can_follow(*kernel, start.size(), done, dense))) continue;
    start.push_back(kernel);
    extend(start, done * kernel->length, dense, usable, found);
    start.pop_back();
  }
}

Word blocks_per_sm(const Kernel& kernel, const Card& card) {
  // A tile lies in registers, half of which hold points.
  constexpr Word point_bytes_per_sm = 128 << 10;
  return std::max<Word>(
      1, std::min(point_bytes_per_sm / kernel.tile_bytes(), card.shared_bytes_per_sm / kernel.shared_bytes));
}

// The second pass trails by a group, and by the first pass's tiles that are in flight. Less makes it wait; more
// lets its input fall out of L2.
Schedule schedule_for(const Kernel& kernel, Word points, bool needs_ring, const Card& card) {
  const auto in_flight = static_cast<int>(
      std::min(card.sm_count * blocks_per_sm(kernel, card) / 2, card.l2_bytes / 6 / kernel.tile_bytes()));
  Schedule schedule{.tiles = static_cast<int>(points / kernel.tile_points),
                    .log2_group_tiles = log2_of(group_tiles(kernel))};
  schedule.lag = std::min(schedule.tiles, schedule.group_tiles() + in_flight);
  if (needs_ring) schedule.slots = schedule.fewest_slots() + in_flight / schedule.group_tiles();
  return schedule;
}

// The time of the busiest SM: a start, its first tile with nothing to overlap, and its other tiles at full rate.
// The constants are a fit to times on an H100 and an H200. Only their ratios matter.
double estimate_microseconds(const Kernel& kernel, const Dense& dense, const Card& card) {
  const bool two_passes = kernel.second_length > 1;
  const bool stays_in_l2 = 2 * dense.batch * dense.signal_bytes() <= card.l2_bytes * 3 / 4;
  const double start = kernel.design == Design::fused ? 6.0 : kernel.part == Part::last ? 3.7 : two_passes ? 2.7 : 2.2;
  const double first_tile_per_kib = two_passes ? 0.125 : 0.07;
  const double other_tiles_per_kib = kernel.cost * (stays_in_l2 && !two_passes ? 0.048 : 0.078);

  const auto tiles = ceil_div<Word>(dense.length * dense.batch, kernel.tile_points);
  const auto other_tiles = static_cast<double>(ceil_div(tiles, card.sm_count) - 1);
  return start + kernel.tile_bytes() / 1024.0 * (first_tile_per_kib + other_tiles * other_tiles_per_kib);
}

Chain chain_of(Kernels kernels, const Dense& dense, const Card& card) {
  Chain chain;
  chain.kernels = std::move(kernels);
  chain.signals = dense.batch;
  if (dense.in_place && (chain.kernels.front()->part == Part::first || chain.middle_length() > 1)) {
    chain.signals = std::clamp<Word>(scratch_target_bytes / dense.signal_bytes(), 1, dense.batch);
    chain.scratch_bytes = chain.signals * dense.signal_bytes();
  }
  if (const Kernel& last = *chain.kernels.back(); last.design == Design::fused) {
    const bool needs_ring = dense.in_place && last.part == Part::whole && last.image_width == 0;
    chain.schedule = schedule_for(last, chain.signals * dense.length, needs_ring, card);
    chain.scratch_bytes += chain.schedule.slots * dense.signal_bytes();
    chain.counter_bytes = static_cast<Word>((chain.schedule.groups() + 1) * sizeof(GroupProgress));
  }
  if (chain.signals * dense.signal_bytes() > card.l2_bytes * 2 / 5) chain.prefetch_distance = card.l2_bytes / 10;
  for (const Kernel* kernel : chain.kernels)
    chain.estimated_microseconds += estimate_microseconds(*kernel, dense, card);
  return chain;
}

}  // namespace

std::optional<Dense> dense_form(const Transform& transform) {
  const Axis row = transform.axes.back();
  const Word points = transform.length();
  if (transform.half_storage() || !is_power_of_two(points) || points < 2 || log2_of(points) > max_log2_length)
    return {};
  if (row.input_stride != 1 || row.output_stride != 1 || transform.rank() > 2 || transform.batches.size() > 1)
    return {};
  if (transform.padded() || transform.takes_spectra) return {};
  // A launch has fewer than 2^31 blocks.
  if (points * transform.batch() > Word{1} << 38) return {};
  Dense dense{transform.kind,    transform.precision, transform.real() ? points / 2 : points, 0,
              transform.batch(), transform.in_place};
  if (transform.rank() == 2) {
    const Axis column = transform.axes.front();
    if (transform.real() || column.length != row.length || column.input_stride != row.length ||
        column.output_stride != row.length)
      return {};
    dense.image_width = row.length;
  }
  dense.signal_pitch = dense.length + (transform.real() && transform.in_place ? 1 : -transform.skipped);
  const auto distance = [&](Kind real_side) {
    return transform.kind == real_side ? 2 * dense.signal_pitch
           : transform.real()          ? dense.length + 1
                                       : dense.signal_pitch;
  };
  for (const Axis& batch : transform.batches) {
    if (batch.input_stride != distance(Kind::r2c) || batch.output_stride != distance(Kind::c2r)) return {};
  }
  return dense;
}

int Chain::middle_length() const {
  if (kernels.size() == 3) return kernels[1]->length;
  const Kernel& last = *kernels.back();
  return last.design == Design::fused && last.part == Part::last ? last.length / last.second_length : 1;
}

std::string describe(const Chain& chain) {
  std::string text;
  for (const Kernel* kernel : chain.kernels) text += (text.empty() ? "" : " + ") + describe(*kernel);
  return text;
}

std::vector<Chain> chains_for(const Dense& dense, const Card& card) {
  Kernels usable;
  for (const Kernel& kernel : built_kernels()) {
    if (kernel.kind == dense.kind && kernel.precision == dense.precision && fits(kernel, card))
      usable.push_back(&kernel);
  }
  Kernels empty;
  std::vector<Kernels> found;
  extend(empty, 1, dense, usable, found);

  std::vector<Chain> chains;
  for (Kernels& kernels : found) {
    Chain chain = chain_of(std::move(kernels), dense, card);
    const Kernel& first = *chain.kernels.front();
    if (chain.middle_length() > 1 && first.part != Part::first && !first.reorders_rows) continue;
    if (chain.scratch_bytes <= dense.batch * dense.signal_bytes()) chains.push_back(std::move(chain));
  }
  std::ranges::stable_sort(chains, {}, &Chain::estimated_microseconds);
  return chains;
}

}  // namespace onetrip::powers
