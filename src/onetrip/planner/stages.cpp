#include "onetrip/planner/stages.hpp"

#include <numeric>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "fftmath/twiddles.hpp"
#include "onetrip/planner/banks.hpp"
#include "onetrip/planner/digits.hpp"

namespace onetrip {
namespace {

// In a smaller tile, narrow points would add their rounding and gain nothing.
constexpr Word large_tile_points = 16384;

bool asks_for_signal(const Operand& operand) { return operand.scattered.terms > 0 || operand.expressed(); }

bool needs_wide_sums(const Stage& stage) {
  constexpr double narrow = 1 << 30;
  for (const int side : {sum::source, sum::sink}) {
    const Operand& operand = side == sum::source ? stage.source : stage.sink;
    double span = std::abs(static_cast<double>(stage.block.step[side])) * max_cluster_blocks;
    // Threads past the last butterfly compute sums too.
    for (int i = 0; i < stage.loop_count; ++i)
      span +=
          std::abs(static_cast<double>(stage.loops[i].step[side])) *
          static_cast<double>(
              stage.loops[i].count +
              (i + 1 == stage.loop_count ? (1 << 14) * stage.blocks * stage.loops[i].count / stage.butterflies : 0));
    for (int axis = 0; axis < 3; ++axis)
      span += static_cast<double>(operand.folding.lengths[axis]) *
              (1 + std::abs(static_cast<double>(operand.folding.strides[axis])));
    if (span > narrow || static_cast<double>(operand.places) * 4 > narrow) return true;
  }
  return static_cast<double>(stage.period) > narrow || static_cast<double>(stage.point.step[sum::place]) > narrow / 64;
}

// A dimension of a tile in global memory, and its stride in the stage that meets it.
struct Extent {
  Loop loop;
  Word* stride;
};

class StageBuilder {
 public:
  StageBuilder(PassShape shape, const Tiling& tiling, const PassRecipe& choice)
      : shape_(std::move(shape)),
        inside_(tiling.inside),
        grid_(tiling.grid),
        sharing_(tiling.sharing),
        choice_(choice) {
    if (tiling.points * sharing_.blocks >= large_tile_points) tile_operand_.element = shape_.large_tile_element;
  }

  TileProgram build(Word shared_budget) && {
    // Bluestein's window is longer than the signal that a staging copy would move.
    if ((choice_.stages_source && shape_.source.chirped) || (choice_.stages_sink && shape_.sink.chirped)) return {};
    std::optional<Stage> copy_in;
    std::optional<Stage> copy_out;
    // After two stages, the results can take the memory in which the points were staged.
    const bool shares_staging = choice_.stages_source && choice_.stages_sink &&
                                digits_of(shape_, inside_, sharing_, choice_.largest_radix).order.size() > 1;
    // The side that is read comes first.
    if (choice_.stages_sink && shape_.backwards) copy_out = stage_side(sum::sink, shares_staging);
    if (choice_.stages_source) copy_in = stage_side(sum::source, shares_staging);
    if (choice_.stages_sink && !shape_.backwards) copy_out = stage_side(sum::sink, shares_staging);
    digits_ = digits_of(shape_, inside_, sharing_, choice_.largest_radix);
    if (digits_.order.size() + choice_.stages_source + choice_.stages_sink > max_stages ||
        digits_.all.size() > max_loops + (digits_.prime >= 0 ? 1 : 0))
      return {};
    if (sharing_.late() && !inside_.empty()) return {};
    for (std::size_t number = 0; number < digits_.order.size(); ++number) lanes_.push_back(lanes_at(number));
    if (digits_.order.size() > 1) lay_out(shared_budget);
    if (shape_.convolves && !shape_.filter.expressed())
      number_table(0, digits_.order[digits_.middle], sharing_.blocks > 1 ? 1 : 0, shape_.pieces.front().length);
    if (digits_.prime >= 0) describe_raders_window();

    if (copy_in) result_.stages.push_back(*copy_in);
    for (std::size_t number = 0; number < digits_.order.size(); ++number) result_.stages.push_back(stage_at(number));
    const auto banks = [&](const Operand& staged) { return static_cast<int>(128 / shape_.bytes(staged)); };
    if (shared_budget > 0 && copy_in)
      result_.conflicts += conflicts_at(result_.stages[1], sum::source, banks(shape_.source));
    if (shared_budget > 0 && copy_out)
      result_.conflicts += conflicts_at(result_.stages.back(), sum::sink, banks(shape_.sink));
    if (copy_out) result_.stages.push_back(*copy_out);
    for (Stage& stage : result_.stages) stage.wide = shape_.wide || needs_wide_sums(stage);
    return std::move(result_);
  }

 private:
  [[nodiscard]] Word tile_bytes() const { return shape_.bytes(tile_operand_); }  // of a point

  static void set_loops(Stage& stage, std::vector<Loop> loops) {
    merge_loops(loops);
    stage.loop_count = static_cast<Word>(loops.size());
    stage.butterflies = 1;
    for (const Loop& loop : loops) stage.butterflies *= loop.count;
    std::ranges::copy(loops, stage.loops);
  }

  // The tile's bytes on that side if the copy engine can move them as they lie, or 0.
  [[nodiscard]] Word stretch_of(int side, const Operand& operand, const std::vector<Extent>& extents) const {
    if (!shape_.copies_in_bulk || operand.element != element::native || asks_for_signal(operand)) return 0;
    const Word bytes = shape_.bytes(operand);
    if (std::ranges::any_of(
            grid_, [&](const Loop& loop) { return stride_of(loop, side, operand) * bytes % bulk_alignment != 0; }))
      return 0;
    // Threads that run across such rows would meet in a few banks.
    if (extents.size() > 1 && *extents[1].stride * bytes % 64 == 0) return 0;
    // Real rows in place are padded. That may be read, and written back.
    const bool takes_padding = operand.real && ((side == sum::source) != shape_.backwards || overwrites_stretch_);
    Word span = 1;
    for (const auto& [loop, stride] : extents) {
      const Word padding = takes_padding && span > 1 ? 2 : 0;
      if (*stride < span || *stride > span + padding) return 0;
      span += (loop.count - 1) * *stride;
    }
    return span * bytes < 16 ? 0 : span * bytes;
  }

  // Moves one side of the pass into shared memory, and returns the stage that copies it in the order of its addresses.
  Stage stage_side(int side, bool shares_memory) {
    Operand& operand = side == sum::source ? shape_.source : shape_.sink;
    std::vector<Extent> extents;
    const int position = side == sum::source ? sum::source_position : sum::sink_position;
    const auto add = [&](Word count, Word& stride, const Loop& own, bool bounded = false) {
      Loop loop{count, {}};
      loop.step[side] = stride;
      if (bounded) std::copy_n(own.step + sum::bound, bounds, loop.step + sum::bound);
      if (asks_for_signal(operand)) loop.step[sum::signal] = own.step[sum::signal];
      std::copy_n(own.step + position, 3, loop.step + position);
      if (count > 1) extents.push_back({loop, &stride});
    };
    for (int axis = 0; operand.folded() && axis < 3; ++axis) {
      Loop bins{};
      bins.step[position + axis] = operand.expressed();
      add(axis == 2 ? operand.folding.lengths[2] / 2 + 1 : operand.folding.lengths[axis], operand.folding.strides[axis],
          bins);
    }
    for (Piece& piece : shape_.pieces) {
      if (!operand.folded() || (operand.folding.rows_only && piece.real_radix == 0))
        add(piece.length, (side == sum::source ? piece.in : piece.out).step[side], piece.in);
    }
    for (Loop& loop : inside_) add(loop.count, loop.step[side], loop, true);
    std::ranges::sort(extents, {}, [&](const Extent& extent) { return std::abs(extent.loop.step[side]); });

    const Word stretch = stretch_of(side, operand, extents);
    std::vector<Loop> loops;
    Word extent = 1;
    for (auto& [loop, stride] : extents) {
      // An odd pitch puts the threads that run across rows in different banks.
      *stride = loop.step[sum::source + sum::sink - side] = stretch > 0 ? *stride : extent | 1;
      extent = *stride * loop.count;
      loops.push_back(loop);
    }
    Operand global{};
    std::swap(global.global, operand.global);
    std::swap(global.element, operand.element);
    std::swap(global.expression, operand.expression);
    std::swap(global.streams, operand.streams);
    std::swap(global.recurs, operand.recurs);
    // The copy engine applies no sign or scale.
    if (stretch == 0) std::swap(global.outermost, operand.outermost), std::swap(global.conjugates, operand.conjugates);
    std::swap(global.scattered, operand.scattered);
    Operand shared{};
    shared.real = global.real = operand.real;
    const Word start = shares_memory || (stretch > 0 && overwrites_stretch_) ? 0 : result_.shared_bytes;
    shared.base = operand.base = start / shape_.bytes(operand);
    result_.shared_bytes = std::max(result_.shared_bytes, start + round_up(extent * shape_.bytes(operand), 128));
    overwrites_stretch_ = stretch > 0 && shape_.in_place;

    Stage stage{};
    stage.radix = stage.period = stage.blocks = 1;
    stage.stretch = stretch;
    stage.source = side == sum::source ? global : shared;
    stage.sink = side == sum::source ? shared : global;
    set_loops(stage, loops);
    return stage;
  }

  [[nodiscard]] const Piece& prime_piece() const { return shape_.pieces[digits_.all[digits_.prime].piece]; }

  void describe_raders_window() {
    Window& window = result_.window;
    window.length = prime_piece().window;
    window.signal = prime_piece().prime;
    const auto first = static_cast<int>(std::ranges::find(digits_.all, true, &TileDigit::cyclic) - digits_.all.begin());
    number_table(first, digits_.order[digits_.middle], 0, window.length);
    for (const TileDigit& digit : std::span(digits_.all).subspan(first))
      window.slot_digits.push_back({digit.size, digit.coprime ? 1 : digit.weight, digit.shared});
    window.zero_slot = zero_slot_;
  }

  // Neighbouring threads take neighbouring memory: the sink's in the last stage, and otherwise the source's, whose
  // order shared memory keeps. There the digits of Rader's window are the outermost, and stand for the prime.
  [[nodiscard]] Lanes lanes_of(int own, bool last) const {
    Lanes lanes;
    const bool in_window = own < 0 || digits_.all[own].cyclic;
    for (int digit = 0; digit < static_cast<int>(digits_.all.size()); ++digit) {
      if (digit != own && (in_window ? digit != digits_.prime : !digits_.all[digit].cyclic)) lanes.push_back(digit);
    }
    const bool at_end = own == digits_.order.front() || own == digits_.order.back();
    std::ranges::sort(lanes, {}, [&](int digit) {
      if (digits_.all[digit].cyclic || (digit == digits_.prime && !at_end))
        return std::tuple(2, digits_.all[digit].weight, digit);
      const Word stride = last ? stride_of(digits_.all[digit].out, sum::sink, shape_.sink)
                               : stride_of(digits_.all[digit].in, sum::source, shape_.source);
      return std::tuple(stride == 0 ? 1 : 0, stride, digit);
    });
    return lanes;
  }

  // With one stage, the side that is global decides. One whose expression has arrays runs along the leading one.
  [[nodiscard]] Lanes lanes_at(std::size_t number) const {
    Lanes lanes =
        lanes_of(digits_.order[number], number + 1 == digits_.order.size() && (number > 0 || !shape_.source.global));
    if (shape_.filter.expressed() && number > 0 && static_cast<int>(number) == digits_.middle) {
      std::ranges::stable_sort(lanes, {}, [&](int digit) {
        const Word stride = std::abs(digits_.all[digit].bin.step[sum::filter]);
        return std::pair(stride == 0, stride);
      });
    }
    return lanes;
  }

  // For the stages from `first` to `last`, which hand the tile on in that layout. Returns its extent in points.
  Word lay_out(std::vector<TileDigit>& digits, std::size_t first, std::size_t last, Word most_points) {
    const Lanes inner_first = lanes_of(-1, false);
    Padding padding{{1}, {}};
    std::vector<Word> sizes;
    for (const int digit : inner_first) {
      sizes.push_back(digits[digit].size);
      padding.strides.push_back(padding.strides.back() * sizes.back());
    }
    std::vector<TileAccess> accesses;
    for (std::size_t number = first; most_points > 0 && number <= last; ++number) {
      Lanes lanes = lanes_[number];
      const auto prime = std::ranges::find(lanes, digits_.prime);
      const bool between = number != first && number != last;
      const bool free = between && prime == lanes.end() && static_cast<int>(number) != digits_.middle;
      if (prime != lanes.end()) {
        const auto cyclic = std::ranges::find_if(inner_first, [&](int digit) { return digits_.all[digit].cyclic; });
        lanes.insert(lanes.erase(prime), cyclic, inner_first.end());
      }
      for (int& digit : lanes) digit = static_cast<int>(std::ranges::find(inner_first, digit) - inner_first.begin());
      accesses.push_back({lanes, between ? 2 : 1, free});
    }
    if (most_points > 0) padding = padding_of(sizes, accesses, static_cast<int>(128 / tile_bytes()), most_points);
    for (std::size_t i = 0; i < accesses.size(); ++i) {
      if (accesses[i].free)
        std::ranges::transform(padding.lanes[i], lanes_[first + i].begin(),
                               [&](int place) { return inner_first[place]; });
    }
    for (std::size_t i = 0; i < sizes.size(); ++i) digits[inner_first[i]].shared = padding.strides[i];
    result_.conflicts += padding.conflicts;
    return padding.strides.back();
  }

  void lay_out(Word shared_budget) {
    Word most_points = (shared_budget - result_.shared_bytes) / tile_bytes();
    if (digits_.prime >= 0) most_points = most_points * prime_piece().window / (prime_piece().window + 1);
    Word extent = lay_out(digits_.all, sharing_.sender(), digits_.order.size() - 1, most_points);
    // The prime's point 0 follows the window.
    if (digits_.prime >= 0) zero_slot_ = std::exchange(extent, extent + digits_.all.back().shared);
    if (sharing_.late()) extent = std::max(extent, lay_out(digits_.early, 0, sharing_.sender(), most_points));
    tile_operand_.base = result_.shared_bytes / tile_bytes();
    result_.shared_bytes += extent * tile_bytes();
  }

  // The filter's table lies block after block, in the order in which the stage that multiplies reads it.
  void number_table(int first, int last, int dealt_digits, Word length) {
    std::vector<int> outer_first(last - first + 1);
    std::iota(outer_first.begin(), outer_first.end(), first);
    std::rotate(outer_first.begin() + dealt_digits, outer_first.end() - 1, outer_first.end());
    Word below = length;
    for (const int number : outer_first) {
      TileDigit& digit = digits_.all[number];
      digit.table = below /= digit.radix;
      result_.window.table_digits.emplace_back(digit.radix, length / digit.radix / (digit.coprime ? 1 : digit.weight));
    }
  }

  [[nodiscard]] bool returns(std::size_t number) const {
    return (shape_.convolves || digits_.all[digits_.order[number]].cyclic) && static_cast<int>(number) > digits_.middle;
  }

  // Its angle then counts the bins of the earlier stages, and not the points of the later ones.
  [[nodiscard]] bool twiddles_ahead(std::size_t number) const { return shape_.twiddles_ahead() && !returns(number); }

  void set_twiddles(Stage& stage, std::size_t number) const {
    const auto digit = static_cast<std::size_t>(digits_.order[number]);
    const TileDigit& own = digits_.all[digit];
    const Piece& piece = shape_.pieces[own.piece];
    const bool ahead = twiddles_ahead(number);
    stage.period = ahead ? piece.length / own.weight : own.radix * own.weight;
    stage.twiddles = stage.period == own.radix || own.radix == 1 || own.coprime ? twiddles::none
                     : ahead || returns(number)                                 ? twiddles::before
                                                                                : twiddles::after;
    stage.tile_angle = ahead ? sharing_.blocks > 1 && own.piece == sharing_.piece && digit > digits_.dealt
                             : piece.weight > 1 && !own.cyclic;
  }

  [[nodiscard]] Loop loop_along(const TileDigit& digit, const TileDigit& own, const Stage& stage,
                                std::size_t number) const {
    const bool first = number == 0;
    const bool last = number + 1 == digits_.order.size();
    const bool ahead = twiddles_ahead(number);
    Loop loop{digit.size, {}};
    loop.step[sum::source] = first ? digit.in.step[sum::source] : digit.shared;
    loop.step[sum::sink] = last ? digit.out.step[sum::sink] : digit.shared;
    if (digit.piece == own.piece && digit.cyclic == own.cyclic &&
        (ahead ? digit.weight > own.weight : digit.weight < own.weight))
      loop.step[sum::angle] = ahead ? shape_.pieces[own.piece].length / digit.weight / digit.radix : digit.weight;
    if (digit.piece < 0 && stage.tile_angle) loop.step[sum::angle] = digit.in.step[sum::angle];
    if (stage.source.windowed() || stage.sink.windowed() || (own.cyclic && (first || last)))
      loop.step[sum::place] = digit.cyclic ? digit.weight : digit.in.step[sum::place];
    if (digits_.prime >= 0 && &digit == &digits_.all[digits_.prime]) {
      loop.step[sum::place] = 1;
      if (&own == &digit + 1 && own.radix > 1) loop.step[sum::angle] = 1;
    }
    if (stage.filter.expressed()) {
      for (const int which : {sum::filter, sum::real_digit}) loop.step[which] = digit.bin.step[which];
      std::copy_n(digit.bin.step + sum::frequency, 3, loop.step + sum::frequency);
    } else if (stage.operation == operation::convolve) {
      loop.step[sum::filter] = digit.piece < 0 ? digit.in.step[sum::filter] : digit.table;
    }
    if (asks_for_signal(stage.source) || asks_for_signal(stage.sink) || asks_for_signal(stage.filter))
      loop.step[sum::signal] = digit.in.step[sum::signal];
    if (stage.source.expressed())
      std::copy_n(digit.in.step + sum::source_position, 3, loop.step + sum::source_position);
    if (stage.sink.expressed()) std::copy_n(digit.out.step + sum::sink_position, 3, loop.step + sum::sink_position);
    std::copy_n(digit.in.step + sum::bound, bounds, loop.step + sum::bound);
    if (stage.source.folded() || stage.sink.folded() || stage.sink.lower_bins > 0) {
      const Loop& bins = stage.source.folded() ? digit.in : digit.out;
      loop.step[sum::real_digit] = bins.step[sum::real_digit];
      std::copy_n(bins.step + sum::frequency, 3, loop.step + sum::frequency);
    }
    return loop;
  }

  void adapt_to_prime(Stage& stage, std::size_t number) const {
    const TileDigit& own = digits_.all[digits_.order[number]];
    const Piece& piece = prime_piece();
    if (digits_.order[number] == digits_.prime + 1 && own.radix * own.weight > 1) {
      stage.twiddles = twiddles::before, stage.period = own.radix * own.weight * piece.prime;
      const Angle step = own.radix == 1 ? Angle::of(1, stage.period) : Angle{};
      stage.turn[0] = static_cast<Word>(step.high), stage.turn[1] = static_cast<Word>(step.low);
    }
    if (!own.cyclic) {
      stage.source.permuted = number > 0;
      stage.sink.permuted = number + 1 < digits_.order.size();
      return;
    }
    stage.zero_slot = zero_slot_;
    for (const auto& [operand, neighbour] : {std::pair(&stage.source, number - 1), {&stage.sink, number + 1}}) {
      const bool outermost = neighbour >= digits_.order.size();
      if (outermost) operand->looked_up = piece.prime;
      if (piece.window > piece.prime && (outermost || !digits_.all[digits_.order[neighbour]].cyclic))
        operand->places = piece.prime - 1;
    }
  }

  [[nodiscard]] Stage stage_at(std::size_t number) const {
    const bool first = number == 0;
    const bool last = number + 1 == digits_.order.size();
    const TileDigit& own = digits_.all[digits_.order[number]];
    const Piece& piece = shape_.pieces[own.piece];
    Stage stage{};
    stage.radix = own.radix;
    stage.operation = first && piece.real_radix > 0 && !own.cyclic ? operation::from_reals : operation::transform;
    if (shape_.convolves && last && piece.real_radix > 0) stage.operation = operation::to_reals;
    if (static_cast<int>(number) == digits_.middle) {
      stage.operation = operation::convolve;
      stage.filter = shape_.filter;
    }
    set_twiddles(stage, number);
    stage.source = first ? shape_.source : tile_operand_;
    stage.sink = last ? shape_.sink : tile_operand_;
    if (shape_.sink.folding.rows_only && piece.real_radix > 0 && own.weight == 1)
      stage.sink.lower_bins = (piece.length + 1) / 2;
    if (digits_.prime >= 0) adapt_to_prime(stage, number);
    const bool exchanges = sharing_.blocks > 1 && digits_.order[number] == digits_.order[sharing_.sender()];
    if (exchanges) (number == sharing_.sender() ? stage.sink : stage.source).remote = sharing_.bins.each;
    stage.blocks = exchanges && !sharing_.late() ? sharing_.blocks : 1;
    const bool early = sharing_.late() && number <= sharing_.sender();
    const auto along = [&](std::size_t digit) {
      Loop loop = loop_along((early ? digits_.early : digits_.all)[digit], own, stage, number);
      if (early && exchanges) loop.step[sum::sink] = digits_.all[digit].shared;
      return loop;
    };
    stage.point = along(digits_.order[number]);
    if (own.cyclic && (first || last)) {
      // Outside the window, the steps are those of the prime digit.
      const Loop places = std::exchange(stage.point, along(digits_.prime));
      for (const int which : {first ? sum::sink : sum::source, sum::place})
        stage.point.step[which] = places.step[which];
    }
    std::vector<Loop> loops;
    for (const int digit : lanes_[number]) loops.push_back(along(digit));
    set_loops(stage, std::move(loops));
    if (exchanges)
      stage.senders = early ? stage.butterflies / sharing_.points.each * sharing_.points.radix : stage.butterflies;
    if (early) {
      // In its own shared memory, each block's points start at 0.
      stage.block = scaled(along(digits_.dealt + 1), sharing_.points.each, sharing_.blocks);
      stage.block.step[first ? sum::sink : sum::source] = 0;
    }

    const Word step = stage.point.step[sum::frequency + 2];
    for (Operand* operand : {&stage.source, &stage.sink, &stage.filter}) {
      if (operand->folded()) operand->folding.reach = (step > 0 ? step : operand->folding.lengths[2]) - 1;
    }
    return stage;
  }

  PassShape shape_;
  std::vector<Loop> inside_;
  const std::vector<Loop>& grid_;
  Sharing sharing_;
  const PassRecipe& choice_;
  TileDigits digits_;
  std::vector<Lanes> lanes_;         // of each stage
  Word zero_slot_ = 0;               // as in Stage
  bool overwrites_stretch_ = false;  // whether the results may go where the copy engine has put the points
  Operand tile_operand_{};
  TileProgram result_;
};

}  // namespace

TileProgram stages_of(const PassShape& shape, const Tiling& tiling, const PassRecipe& choice, Word shared_budget) {
  return StageBuilder(shape, tiling, choice).build(shared_budget);
}

}  // namespace onetrip
