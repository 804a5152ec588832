// One thread's share of a stage.
#pragma once

#include "fftmath/real_radices.hpp"
#include "fftmath/twiddles.hpp"
#include "onetrip/kernels/expressed.hpp"

namespace onetrip {

// Splits `index` into the digits of the loops, and adds each times its steps.
template <class Integer>
HOST_DEVICE Sums<Integer> sums_at(const Loop* loops, int count, unsigned index) {
  Sums<Integer> sums{};
  UNROLL
  for (int i = 0; i < count; ++i) {
    const unsigned rest = i + 1 == count ? 0 : index / static_cast<unsigned>(loops[i].count);
    const auto digit = static_cast<Integer>(index - rest * static_cast<unsigned>(loops[i].count));
    index = rest;
    UNROLL
    for (int which = 0; which < sum::count; ++which)
      sums.of[which] += digit * static_cast<Integer>(loops[i].step[which]);
  }
  return sums;
}

// Of a tile that is numbered in the order in which they run.
HOST_DEVICE unsigned number_in_memory(const Pass& pass, const PassArguments& own, unsigned tile) {
  if (pass.descending_tiles > 0 && own.first_tile > 0)
    tile = own.first_tile - tile + 2 * (tile % static_cast<unsigned>(pass.descending_tiles));
  const auto run = static_cast<unsigned>(pass.mirrored_tiles);
  const unsigned turn = tile % run;
  return run > 2 ? tile - turn + (turn % 2 == 0 ? turn / 2 : run - 1 - turn / 2) : tile;
}

template <class Real>
HOST_DEVICE TileFrame<Real> frame_of(const Pass& pass, const PassArguments& own, const Arguments& arguments,
                                     const Scope& scope, unsigned tile, char* shared) {
  tile = number_in_memory(pass, own, tile);
  const Sums<Word> origin = sums_at<Word>(pass.grid, pass.grid_count, tile);
  TileFrame<Real> frame{
      arguments,
      own,
      scope,
      static_cast<const char*>(own.source) + origin.of[sum::source] * element_bytes<Real>(pass.stages[0].source),
      static_cast<char*>(own.sink) + origin.of[sum::sink] * element_bytes<Real>(pass.stages[pass.stage_count - 1].sink),
      shared,
      tile,
      origin,
      {}};
  UNROLL
  for (int i = 0; i < bounds; ++i) {
    const Word room = own.limits[i] - origin.of[sum::bound + i];
    frame.room[i] = room < 1 << 30 ? static_cast<int>(room) : 1 << 30;
  }
  return frame;
}

// The arithmetic of one butterfly. `order` is one of `twiddles`.
template <int Radix, int Operation, class Real, class Order>
HOST_DEVICE void compute(Complex<Real>* points, Order order, Real turns) {
  if constexpr (Operation == operation::from_reals) {
    Real reals[Radix];
    Complex<Real> bins[Radix / 2 + 1];
    UNROLL
    for (int j = 0; j < Radix; ++j) reals[j] = points[j].re;
    dft_of_reals(reals, bins);
    if (order != twiddles::none) twiddle<Radix>(bins, turns);
    UNROLL
    for (int j = 0; j <= Radix / 2; ++j) points[j] = bins[j];
  } else if constexpr (Operation == operation::to_reals) {
    Real reals[Radix];
    Complex<Real> bins[Radix / 2 + 1];
    UNROLL
    for (int j = 0; j <= Radix / 2; ++j) bins[j] = points[j];
    if (order != twiddles::none) twiddle<Radix>(bins, turns);
    dft_to_reals(bins, reals);
    UNROLL
    for (int j = 0; j < Radix; ++j) points[j] = {reals[j], 0};
  } else {
    Complex<Real> v[Radix];
    UNROLL
    for (int j = 0; j < Radix; ++j) v[j] = points[j];
    order == twiddles::before ? twiddled_dft(v, turns) : dft(v);
    if (order == twiddles::after) twiddle<Radix>(v, turns);
    UNROLL
    for (int j = 0; j < Radix; ++j) points[j] = v[j];
  }
}

HOST_DEVICE int inputs_of(const Stage& stage) {
  return stage.operation == operation::to_reals ? stage.radix / 2 + 1 : stage.radix;
}

HOST_DEVICE int outputs_of(const Stage& stage) {
  return stage.operation == operation::from_reals ? stage.radix / 2 + 1 : stage.radix;
}

// What a stage sends to one block of its cluster, which waits for exactly so many bytes.
template <class Real>
HOST_DEVICE int bytes_sent_to(const Stage& stage, int block) {
  const int left = outputs_of(stage) - block * stage.sink.remote;
  return (left < stage.sink.remote ? left : stage.sink.remote) * stage.senders * element_bytes<Real>(stage.sink);
}

// Whether the stage moves the tile between the blocks of a cluster. That is in place, so it has only one round, and the
// blocks meet between its loads and its stores.
HOST_DEVICE constexpr bool reshuffles(const Stage& stage) {
  return stage.source.remote + stage.sink.remote > 0 && !stage.source.global && !stage.sink.global;
}

HOST_DEVICE constexpr bool meets_cluster(const Stage& stage) { return stage.sink.remote > 0 || reshuffles(stage); }

// Whether all of a round's loads come before any other work.
HOST_DEVICE constexpr bool loads_ahead(const Stage& stage) {
  return reshuffles(stage) || stage.radix == 1 ||
         (stage.source.global && (stage.together > 1 || stage.sink.remote > 0));
}

// Those of butterflies that do not exist too, since a branch around several loads would wait for them.
HOST_DEVICE bool always_loads(const Stage& stage) {
  return loads_ahead(stage) && (stage.radix > 1 || stage.sink.remote > 0);
}

// The butterflies in one step of the outermost loop.
HOST_DEVICE constexpr Word inner_butterflies(const Stage& stage) {
  return stage.loop_count == 0 ? 1 : stage.butterflies / stage.loops[stage.loop_count - 1].count;
}

HOST_DEVICE constexpr bool looks_up(const Stage& stage) { return stage.source.looked_up + stage.sink.looked_up > 0; }

HOST_DEVICE constexpr bool twiddles_alone(const Stage& stage) {
  return stage.radix == 1 && stage.twiddles != twiddles::none;
}

// What a stage's code includes beyond the plain. The compiler would drop the rest too, but only after much work.
namespace ability {
enum : std::uint16_t {
  before = 1,
  between = 2,
  after = 4,
  table = 8,
  ahead = 16,
  in_turn = 32,
  meeting = 64,
  prime = 128,
  narrow = 256,
  all = 511
};
}

HOST_DEVICE constexpr int abilities_of(const Stage& stage) {
  return (loads_ahead(stage) ? ability::ahead : ability::in_turn) | (meets_cluster(stage) ? ability::meeting : 0) |
         (stage.source.expressed() ? ability::before : 0) | (stage.sink.expressed() ? ability::after : 0) |
         (looks_up(stage) || twiddles_alone(stage) ? ability::prime : 0) |
         (stage.sink.element != element::native ? ability::narrow : 0) |
         (stage.filter.expressed()                 ? ability::between
          : stage.operation == operation::convolve ? ability::table
                                                   : 0);
}

// The first step of loading a point, with or without an expression.
template <auto load, int Abilities, class Real, class Integer>
HOST_DEVICE Complex<Real> fetch_point(const Stage& stage, const TileFrame<Real>& tile, const Sums<Integer>& at, int j) {
  if constexpr ((Abilities & ability::before) != 0) {
    if (stage.source.expressed())
      return fetch_leading<load>(stage, tile, point_of<part::before>(stage, tile, at, j, false));
  }
  return fetch<load>(stage, tile, at, j, false);
}

// A stage that convolves computes again, with no twiddles.
using FirstTime = Constant<0>;
using Again = Constant<1>;
HOST_DEVICE constexpr Word twiddles_of(const Stage& stage, bool again) {
  return again ? Word{twiddles::none} : stage.twiddles;
}

// One butterfly of a thread.
template <int Capacity, int Abilities, class Integer, class Real>
struct Turn {
  Complex<Real> points[Capacity];
  Complex<Real> images[Capacity];
  Complex<Real> zeroth;
  Sums<Integer> at;
  bool exists;

  [[nodiscard]] HOST_DEVICE bool takes_zero(const Operand& operand) const {
    return operand.looked_up > 0 && at.of[sum::place] == 0;
  }

  [[nodiscard]] HOST_DEVICE Complex<Real>& zero_slot(const Stage& stage, const TileFrame<Real>& tile, int side) const {
    return reinterpret_cast<Complex<Real>*>(tile.address(stage, side, at, 0))[stage.zero_slot];
  }

  // One that does not exist takes the place of the tile's first, where it is safe to load.
  HOST_DEVICE void locate(const Pass& pass, const Stage& stage, const TileFrame<Real>& tile, unsigned block,
                          unsigned index, unsigned further, bool within) {
    // Butterflies that are whole steps of the outermost loop apart share the splitting of their index.
    const auto inner = static_cast<unsigned>(inner_butterflies(stage));
    const Loop& outermost = stage.loops[stage.loop_count == 0 ? 0 : stage.loop_count - 1];
    at = sums_at<Integer>(stage.loops, stage.loop_count, index + further % inner);
    UNROLL
    for (int which = 0; which < sum::count; ++which) {
      at.of[which] += static_cast<Integer>(block) * static_cast<Integer>(stage.block.step[which]) +
                      static_cast<Integer>(further / inner * outermost.step[which]);
    }
    if (stage.source.permuted || stage.sink.permuted) {
      const bool inside = within || (outermost.step[sum::place] == 0);
      const Integer slot = look_up(tile.own.slots + (inside ? at.of[sum::place] : 0));
      if (stage.source.permuted) at.of[sum::source] += slot;
      if (stage.sink.permuted) at.of[sum::sink] += slot;
    }
    exists = within;
    UNROLL
    for (int i = 0; i < bounds; ++i) exists &= !pass.bounded[i] || at.of[sum::bound + i] < tile.room[i];
    if (!exists && always_loads(stage)) {
      const Integer sink = at.of[sum::sink];
      at = {};
      // Past the data's edge it still sends, so that every tile delivers as many bytes.
      if (stage.sink.remote > 0 && stage.source.global) at.of[sum::sink] = sink, exists = within;
    }
    UNROLL
    for (int which = sum::filter; which < sum::count; ++which)
      at.of[which] += static_cast<Integer>(tile.origin.of[which]);
  }

  HOST_DEVICE void start(const Stage& stage, const TileFrame<Real>& tile) {
    UNROLL
    for (int j = 0; j < inputs_of(stage); ++j) {
      points[j] = fetch_point<load_element<Real>, Abilities>(stage, tile, at, j);
      images[j] =
          fetches_images_ahead(stage) ? fetch<load_element<Real>>(stage, tile, at, j, true) : Complex<Real>{0, 0};
    }
    if constexpr ((Abilities & ability::prime) != 0) {
      zeroth = takes_zero(stage.source) ? fetch<load_element<Real>>(stage, tile, at, point_zero, false)
                                        : Complex<Real>{0, 0};
    }
  }

  HOST_DEVICE void pair_with_images(const Stage& stage, const TileFrame<Real>& tile) {
    constexpr int at_once = 8;
    UNROLL
    for (int first = 0; first < inputs_of(stage); first += at_once) {
      const int end = first + at_once < inputs_of(stage) ? first + at_once : inputs_of(stage);
      UNROLL
      for (int j = first; j < end; ++j) images[j] = fetch<load_element<Real>>(stage, tile, at, j, true);
      UNROLL
      for (int j = first; j < end; ++j) points[j] = hermitian_part(points[j], images[j]);
    }
  }

  template <class Compute>
  HOST_DEVICE void transform(const Stage& stage, const TileFrame<Real>& tile, const Compute& compute) {
    if constexpr ((Abilities & ability::before) != 0) {
      if (stage.source.expressed()) express<part::before>(stage, tile, at, inputs_of(stage), points);
    }
    if (stage.source.folding.pairs_edges && !stage.source.expressed() && !fetches_images_ahead(stage) &&
        Fold<Integer>(stage.source.folding, stage.point, at, 0).edge)
      pair_with_images(stage, tile);
    UNROLL
    for (int j = 0; j < inputs_of(stage); ++j) points[j] = finish_load(stage, tile, at, j, points[j], images[j]);
    const Integer angle = at.of[sum::angle] + static_cast<Integer>(stage.tile_angle ? tile.origin.of[sum::angle] : 0);
    if constexpr ((Abilities & ability::prime) != 0) {
      // These are the twiddles of Rader's prime, whose bin is the place.
      if (twiddles_alone(stage)) {
        const Angle step{static_cast<std::uint64_t>(stage.turn[0]), static_cast<std::uint64_t>(stage.turn[1])};
        points[0] = points[0] * rotation<Real>(angle * at.of[sum::place], step);
      }
    }
    const auto period = static_cast<double>(stage.period);
    const Real turns = TurnFraction<Real>(period, 1 / period).times(angle);
    // The compiler cannot know that the sign's square is 1.
    compute(points, FirstTime{}, stage.recomputes ? turns * (tile.sign() * tile.sign()) : turns);
    if constexpr ((Abilities & (ability::between | ability::table)) != 0) {
      if (stage.operation != operation::convolve) return;
      filter(stage, tile);
      compute(points, Again{}, turns);
    }
  }

  HOST_DEVICE void filter(const Stage& stage, const TileFrame<Real>& tile) {
    if constexpr ((Abilities & ability::between) != 0) {
      if (stage.filter.expressed()) {
        UNROLL
        for (int j = 0; j < stage.radix; ++j) points[j].im *= tile.sign();
        express<part::between>(stage, tile, at, stage.radix, points);
        UNROLL
        for (int j = 0; j < stage.radix; ++j) points[j].im *= -tile.sign();
        return;
      }
    }
    // In Rader's algorithm, bin 0 is the sum of all the points, and point 0 is added to every other bin.
    const bool has_zero = stage.zero_slot > 0 && at.of[sum::filter] == 0;
    Complex<Real> zero{0, 0};
    if (has_zero) {
      zero = zero_slot(stage, tile, sum::source);
      zero_slot(stage, tile, sum::source) = zero + points[0];
    }
    const auto* entries = static_cast<const Complex<Real>*>(tile.own.filter) + at.of[sum::filter];
    UNROLL
    for (int j = 0; j < stage.radix; ++j) {
      points[j] = points[j] * look_up(entries + j * stage.point.step[sum::filter]);
      // Rader's is a correlation, for which the way back is a second forward transform.
      if (stage.zero_slot == 0) points[j] = conjugate(points[j]);
    }
    if (stage.zero_slot > 0) points[0] = points[0] + zero;
  }

  HOST_DEVICE void divide_for_f16(const Stage& stage, const TileFrame<Real>& tile) {
    const auto gain_if = [&](bool divides) {
      return divisor_in_f16(stage.rested_after, divides) / divisor_in_f16(stage.rests_after, divides);
    };
    // Both are constants.
    const Real gain = tile.arguments.divides ? gain_if(true) : gain_if(false);
    UNROLL
    for (int j = 0; j < outputs_of(stage); ++j) points[j] = gain * points[j];
  }

  HOST_DEVICE void send_bins(const Stage& stage, const TileFrame<Real>& tile) {
    UNROLL
    for (int j = 0; j < outputs_of(stage); ++j) {
      const auto [re, im] = complex_cast<float>(points[j]);
      stage.sink.element == element::native ? send(stage, tile, at, j, points[j])
                                            : send(stage, tile, at, j, word_of(stage.sink.element, re, im));
    }
  }

  HOST_DEVICE void finish(const Stage& stage, const TileFrame<Real>& tile) {
    if constexpr ((Abilities & ability::after) != 0) {
      if (stage.sink.expressed()) return express<part::after>(stage, tile, at, outputs_of(stage), points);
    }
    if constexpr ((Abilities & ability::narrow) != 0) {
      if (stage.rests_after > 0) divide_for_f16(stage, tile);
    }
    if constexpr ((Abilities & ability::meeting) != 0) {
      if (stage.sink.remote > 0) send_bins(stage, tile);
    }
    UNROLL
    for (int j = 0; stage.sink.remote == 0 && j < outputs_of(stage); ++j) store(stage, tile, at, j, points[j]);
    if constexpr ((Abilities & ability::prime) != 0) {
      if (takes_zero(stage.source))
        zero_slot(stage, tile, sum::sink) = finish_load(stage, tile, at, point_zero, zeroth, {0, 0});
      if (takes_zero(stage.sink)) store(stage, tile, at, point_zero, zero_slot(stage, tile, sum::source));
    }
  }
};

// Its place among all the threads of a stage. The blocks of a cluster take warps in turn.
HOST_DEVICE unsigned seat_of(const Stage& stage, unsigned thread, unsigned block) {
  return stage.blocks > 1 ? (thread / 32 * static_cast<unsigned>(stage.blocks) + block) * 32 + thread % 32 : thread;
}

// `Capacity` and `Together` size the registers, and are at least the stage's radix and its `together`.
// A stage that sends or reshuffles calls `meet_cluster(false)` after its first loads, and `meet_cluster(true)` before
// its first stores. One butterfly between them hides the wait for the other blocks.
template <int Capacity, int Together, int Abilities, class Integer, class Real, class Compute, class Meet>
HOST_DEVICE void run_stage(const Pass& pass, const Stage& stage, const TileFrame<Real>& tile, unsigned thread,
                           unsigned threads, unsigned block, const Compute& compute, const Meet& meet_cluster) {
  thread = seat_of(stage, thread, block);
  threads *= stage.blocks;
  // In the last group, a whole tile may lie outside the data.
  if (pass.bounded[0] && tile.room[0] <= 0) return;
  const int together = stage.together;
  const unsigned butterflies = stage.butterflies;
  const unsigned slab = stage.slab;
  NO_UNROLL
  for (unsigned first = 0; first < slab; first += threads) {
    const unsigned index = first + thread;
    const bool in_slab = slab % threads == 0 || index < slab;
    Turn<Capacity, Abilities, Integer, Real> turns[Together];
    UNROLL
    for (int i = 0; i < together; ++i) {
      turns[i].locate(pass, stage, tile, block, index, i * slab,
                      in_slab && ((i + 1) * slab <= butterflies || index + i * slab < butterflies));
      if ((Abilities & ability::ahead) != 0 && loads_ahead(stage) && (always_loads(stage) || turns[i].exists))
        turns[i].start(stage, tile);
    }
    const bool meets = (Abilities & ability::meeting) != 0 && meets_cluster(stage);
    if (meets && first == 0) meet_cluster(false);
    if (meets && turns[0].exists) turns[0].transform(stage, tile, compute);
    if (meets && first == 0) meet_cluster(true);
    UNROLL
    for (int i = 0; i < together; ++i) {
      if (!turns[i].exists) continue;
      if ((Abilities & ability::in_turn) != 0 && !loads_ahead(stage)) turns[i].start(stage, tile);
      if (!meets || i > 0) turns[i].transform(stage, tile, compute);
      turns[i].finish(stage, tile);
    }
  }
}

// Whether the stage copies all of its stretch, which at the data's edge it does not.
template <class Real>
HOST_DEVICE bool copies_whole_stretch(const Pass& pass, const Stage& stage, const TileFrame<Real>& tile) {
  bool whole = stage.stretch > 0;
  UNROLL
  for (int i = 0; i < bounds; ++i) {
    int last = 0;
    UNROLL
    for (int loop = 0; loop < stage.loop_count; ++loop)
      last += (stage.loops[loop].count - 1) * stage.loops[loop].step[sum::bound + i];
    whole &= !pass.bounded[i] || last < tile.room[i];
  }
  return whole;
}

HOST_DEVICE int first_new_input(const Stage& stage) {
  return stage.source.recurs > 1 ? inputs_of(stage) * (stage.source.recurs - 1) / stage.source.recurs : 0;
}

// Gives `visit` the address of each element that the thread loads in the first stage. Of a frame, that leaves out
// what the one before has too.
template <auto visit, int Abilities, class Integer, class Real>
HOST_DEVICE void visit_source(const Pass& pass, const TileFrame<Real>& tile, unsigned thread, unsigned threads,
                              unsigned block) {
  const Stage& stage = pass.stages[0];
  NO_UNROLL
  for (unsigned index = seat_of(stage, thread, block); index < stage.butterflies; index += threads * stage.blocks) {
    Turn<1, 0, Integer, Real> turn;
    turn.locate(pass, stage, tile, block, index, 0, true);
    if (!turn.exists) continue;
    UNROLL
    for (int j = first_new_input(stage); j < inputs_of(stage); ++j)
      fetch_point<visit, Abilities>(stage, tile, turn.at, j);
    if (turn.takes_zero(stage.source)) fetch<visit>(stage, tile, turn.at, point_zero, false);
  }
}

struct Stretch {
  const char* first;
  const char* end;
};

// Where the blocks of a cluster read one stretch between them, each takes its part.
template <class Real>
HOST_DEVICE Stretch stretch_to_prefetch(const Program& program, const TileFrame<Real>& tile, unsigned block) {
  const Pass& pass = program.passes[0];
  const Word parts = pass.grid[0].step[sum::source] == 0 ? program.cluster_blocks : 1;
  const Word part = block % parts;
  return {tile.source + pass.prefetch_bytes * part / parts, tile.source + pass.prefetch_bytes * (part + 1) / parts};
}

}  // namespace onetrip
