// One block's work in a step: a Stockham transform of a tile of lines in shared memory. The CPU tests run it too.
//
// A `Block` has `threads()`, `number()`, `shared()`, and `in_step(body)`. That calls `body(thread, before, meet)` for
// each thread and then waits for all. `before` is the shared memory as it was, until the thread has called `meet()`.
// `start_copy(to, from)` brings one value into shared memory, where the thread has it after `end_copies()`.
#pragma once

#include "fftmath/radices.hpp"
#include "fftmath/twiddles.hpp"
#include "onetrip/general/operands.hpp"

namespace onetrip::general {

// A butterfly takes the highest digit of `high`, and makes it the highest of `low`.
struct Butterfly {
  int from;
  int to;
  int high;

  HOST_DEVICE Butterfly(const Step& step, const StepStage& stage, unsigned index) {
    const unsigned point = step.width.into(index);
    const auto line = static_cast<int>(index - point * step.width.value);
    high = static_cast<int>(stage.span.into(point));
    const auto low = static_cast<int>(point - high * stage.span.value);
    from = line * stage.from.line + low * stage.from.low + high * stage.from.high;
    to = line * stage.to.line + low * stage.to.low + high * stage.to.high;
  }
};

template <class Real, class Block>
class Tile {
 public:
  HOST_DEVICE Tile(const Step& step, const Block& block) : step_(step), block_(block) {}

  // It touches no global memory.
  HOST_DEVICE void place_lines() const {
    block_.in_step([&](unsigned thread, const char* /*before*/, const auto& /*meet*/) {
      for (unsigned line = thread; line < present(); line += block_.threads()) {
        Line places[3]{};
        std::uint64_t rest = first_line() + line;
        NO_UNROLL
        for (int axis = 0; axis < step_.line_axes; ++axis) {
          const std::uint64_t outer = axis + 1 == step_.line_axes ? 0 : rest / step_.line_counts[axis];
          const auto index = static_cast<Word>(rest - outer * step_.line_counts[axis]);
          rest = outer;
          const Operand* operands[3]{&step_.source, &step_.sink, &step_.filter};
          UNROLL
          for (int which = 0; which < 3; ++which) {
            places[which].offset += index * operands[which]->line_strides[axis];
            places[which].position += index * operands[which]->line_weights[axis];
          }
        }
        lines(0)[line] = places[0];
        lines(1)[line] = places[1];
        if (step_.filters) lines(2)[line] = places[2];
      }
    });
  }

  HOST_DEVICE void run() const {
    NO_UNROLL
    for (int round = 0; round < (step_.filters ? 2 : 1); ++round) {
      if (round == 0) {
        with_needs(step_.source, [&](auto needs) { load<decltype(needs)::value, false>(); });
      } else {
        load<0, true>();
      }
      NO_UNROLL
      for (int stage = 0; stage < step_.stage_count; ++stage) transform(step_.stages[stage]);
    }
    with_needs(step_.sink, [&](auto needs) { store_all<decltype(needs)::value>(); });
  }

 private:
  using Value = Complex<Real>;

  // A thread's place on its walk.
  struct Cursor {
    unsigned line;
    unsigned point;

    HOST_DEVICE void advance(const Walk& walk) { line += walk.lines, point += walk.points; }
    [[nodiscard]] HOST_DEVICE bool within(Cursor end) const { return (line < end.line) & (point < end.point); }
  };

  [[nodiscard]] HOST_DEVICE Word first_line() const { return Word{block_.number()} * step_.width.value; }
  [[nodiscard]] HOST_DEVICE unsigned present() const {
    const Word left = step_.lines - first_line();
    return left < step_.width.value ? static_cast<unsigned>(left) : step_.width.value;
  }
  [[nodiscard]] HOST_DEVICE Value* points() const { return reinterpret_cast<Value*>(block_.shared()); }
  [[nodiscard]] HOST_DEVICE Line* lines(int operand) const {
    return reinterpret_cast<Line*>(block_.shared() + step_.lines_at) + operand * step_.width.value;
  }
  [[nodiscard]] HOST_DEVICE Value& at(unsigned line, unsigned point) const {
    return points()[line * step_.ends.line + point * step_.ends.low];
  }

  [[nodiscard]] HOST_DEVICE Cursor start_of(const Operand& operand, unsigned thread) const {
    const unsigned row = operand.walk.side.into(thread);
    const unsigned place = thread - row * operand.walk.side.value;
    if (row >= static_cast<unsigned>(operand.walk.rows)) return {step_.width.value, 0};
    return operand.across ? Cursor{place, row} : Cursor{row, place};
  }

  template <class Body>
  HOST_DEVICE static void with_needs(const Operand& operand, const Body& body) {
    switch (operand.needs == 0 ? 0 : operand.needs | need::range) {
      case 0: return body(Constant<0>{});
      case need::range | need::map: return body(Constant<need::range | need::map>{});
      case need::range | need::factor: return body(Constant<need::range | need::factor>{});
      case need::range:
      case need::range | need::parts: return body(Constant<need::range | need::parts>{});
      default:
        return operand.needs < need::walls ? body(Constant<need::all>{}) : body(Constant<need::all | need::walls>{});
    }
  }

  // The source fills the tile. The filter multiplies it, and the way back then runs on conjugates.
  template <int Needs, bool Multiplies>
  HOST_DEVICE void load() const {
    const Operand& operand = Multiplies ? step_.filter : step_.source;
    block_.in_step([&](unsigned thread, const char* /*before*/, const auto& /*meet*/) {
      constexpr int together = (Needs & need::walls) != 0 ? 2 : 4;
      const auto sign = static_cast<Real>(operand.sign);
      const Cursor end{present(), static_cast<unsigned>(operand.points)};
      Cursor next = start_of(operand, thread);
      constexpr bool copies = Needs == 0 && !Multiplies;
      if (copies) next = copy_in(next, end);
      NO_UNROLL
      while (!copies && next.within(end)) {
        Load<Real, Needs> loads[together];
        Spot spots[together];
        Cursor ahead = next;
        UNROLL
        for (int i = 0; i < together; ++i, ahead.advance(operand.walk)) {
          // Loading an element again is cheaper than a branch.
          const Cursor own = i == 0 || ahead.within(end) ? ahead : next;
          spots[i] = {lines(Multiplies ? 2 : 0)[own.line], own.point};
          loads[i].start(operand, spots[i]);
        }
        UNROLL
        for (int i = 0; i < together && next.within(end); ++i, next.advance(operand.walk)) {
          const Value value = loads[i].finish(operand, spots[i], sign);
          Value& slot = at(next.line, next.point);
          slot = Multiplies ? conjugate(slot * value) : value;
        }
      }
      NO_UNROLL
      for (; next.within({end.line, static_cast<unsigned>(step_.length)}); next.advance(operand.walk))
        at(next.line, next.point) = {0, 0};
    });
  }

  // It takes no registers, so all of a tile's loads are under way at once. Returns where the thread's walk ends.
  [[nodiscard]] HOST_DEVICE Cursor copy_in(Cursor first, Cursor end) const {
    const Operand& source = step_.source;
    Cursor next = first;
    for (; next.within(end); next.advance(source.walk))
      block_.start_copy(at(next.line, next.point), Spot{lines(0)[next.line], next.point}.address(source));
    block_.end_copies();
    for (; source.sign < 0 && first.within(end); first.advance(source.walk)) at(first.line, first.point).im *= -1;
    return next;
  }

  template <int Needs>
  HOST_DEVICE void store_all() const {
    const Operand& sink = step_.sink;
    block_.in_step([&](unsigned thread, const char* /*before*/, const auto& /*meet*/) {
      const Value scales{static_cast<Real>(sink.scale), static_cast<Real>(sink.scale * sink.sign)};
      const Real turned = sink.conjugates ? -1 : 1;
      const Cursor end{present(), static_cast<unsigned>(sink.points)};
      for (Cursor next = start_of(sink, thread); next.within(end); next.advance(sink.walk)) {
        store<Needs>(sink, {lines(1)[next.line], next.point}, scales, [&](unsigned point) {
          const Value value = at(next.line, point);
          return Value{value.re, value.im * turned};
        });
      }
    });
  }

  template <int Least = 2, int Most = largest_butterfly + 1>
  HOST_DEVICE void transform(const StepStage& stage) const {
    if constexpr (Least < Most) {
      constexpr int middle = (Least + Most) / 2;
      stage.radix <= middle ? transform<Least, middle>(stage) : transform<middle + 1, Most>(stage);
    } else if constexpr (Least <= largest_butterfly) {
      butterflies<Least>(stage);
    } else {
      sums(stage);
    }
  }

  template <int Radix>
  HOST_DEVICE void butterflies(const StepStage& stage) const {
    constexpr int each = held_points / Radix;
    block_.in_step([&](unsigned thread, const char* before, const auto& meet) {
      const int from_step = stage.rest * stage.from.high;
      const int to_step = static_cast<int>(stage.span.value) * stage.to.low;
      const TurnFraction<Real> turn(stage.rest * Radix, stage.turn);
      // Left undefined, they would keep their registers through all other stages.
      Value v[each][Radix]{};
      int to[each];
      UNROLL
      for (int i = 0; i < each; ++i) {
        const unsigned index = thread + i * block_.threads();
        to[i] = -1;
        if (index >= stage.butterflies.value) continue;
        const Butterfly own(step_, stage, index);
        UNROLL
        for (int j = 0; j < Radix; ++j) v[i][j] = reinterpret_cast<const Value*>(before)[own.from + j * from_step];
        dft(v[i]);
        if (stage.rest > 1) twiddle<Radix>(v[i], turn.times(own.high));
        to[i] = own.to;
      }
      meet();
      UNROLL
      for (int i = 0; i < each; ++i) {
        if (to[i] < 0) continue;
        UNROLL
        for (int j = 0; j < Radix; ++j) points()[to[i] + j * to_step] = v[i][j];
      }
    });
  }

  // An odd prime, by the symmetric sums of fftmath's butterflies. A task is a few pairs of bins k and prime - k.
  HOST_DEVICE void sums(const StepStage& stage) const {
    const int prime = stage.radix;
    auto* roots = reinterpret_cast<Value*>(block_.shared() + step_.roots_at);
    block_.in_step([&](unsigned thread, const char* /*before*/, const auto& /*meet*/) {
      if (static_cast<int>(thread) < prime) roots[thread] = rotation<Real>(thread * stage.rest, stage.exact_turn);
    });
    constexpr int each = held_points / 2 / summed_pairs;
    block_.in_step([&](unsigned thread, const char* before, const auto& meet) {
      const auto task_of = [&](int i, int& first_bin) {
        const unsigned index = thread + i * block_.threads();
        const unsigned part = stage.butterflies.into(index);
        first_bin = static_cast<int>(part) * summed_pairs;
        return Butterfly(step_, stage, index - part * stage.butterflies.value);
      };
      Value even[each][summed_pairs]{};
      Value odd[each][summed_pairs]{};
      UNROLL
      for (int i = 0; i < each; ++i) {
        int first_bin = 0;
        const Value* from = reinterpret_cast<const Value*>(before) + task_of(i, first_bin).from;
        if (2 * first_bin < prime)
          sum_pairs(from, stage.rest * stage.from.high, roots, prime, first_bin, even[i], odd[i]);
      }
      meet();
      UNROLL
      for (int i = 0; i < each; ++i) {
        int first_bin = 0;
        const Butterfly own = task_of(i, first_bin);
        const auto put = [&](int k, Value bin) {
          if (stage.rest > 1) bin = bin * rotation<Real>(k * own.high, stage.exact_turn);
          points()[own.to + k * static_cast<int>(stage.span.value) * stage.to.low] = bin;
        };
        UNROLL
        for (int pair = 0; pair < summed_pairs; ++pair) {
          const int k = first_bin + pair;
          if (2 * k > prime) continue;
          put(k, even[i][pair] - times_minus_i(odd[i][pair]));
          if (k > 0) put(prime - k, even[i][pair] + times_minus_i(odd[i][pair]));
        }
      }
    });
  }

  HOST_DEVICE static void sum_pairs(const Value* from, int step, const Value* roots, unsigned prime, unsigned first_bin,
                                    Value (&even)[summed_pairs], Value (&odd)[summed_pairs]) {
    unsigned powers[summed_pairs]{};
    UNROLL
    for (int pair = 0; pair < summed_pairs; ++pair) even[pair] = from[0], odd[pair] = {0, 0};
    NO_UNROLL
    for (const Value *up = from + step, *down = from + (prime - 1) * step; up < down; up += step, down -= step) {
      const Value sum = *up + *down;
      const Value gap = *up - *down;
      UNROLL
      for (int pair = 0; pair < summed_pairs; ++pair) {
        const unsigned power = powers[pair] + first_bin + pair;
        powers[pair] = power < power - prime ? power : power - prime;
        const Value w = roots[powers[pair]];
        even[pair] = even[pair] + w.re * sum;
        odd[pair] = odd[pair] + w.im * gap;
      }
    }
  }

  const Step& step_;
  const Block& block_;
};

}  // namespace onetrip::general
