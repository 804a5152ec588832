#include "onetrip/planner/stages.hpp"

#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

#include "onetrip/planner/banks.hpp"
#include "onetrip/planner/factors.hpp"

namespace onetrip {
namespace {

// One index of the tile.
struct TileDigit {
  Word radix = 0;  // 0 if it is not transformed
  Word size = 1;   // in shared memory
  int piece = -1;
  Word weight = 0;  // among the points of its axis
  Loop in{};        // its steps at the source
  Loop out{};       // and at the sink
  Word shared = 0;
  Word table = 0;
  Loop bin{};           // and among the bins of a convolution
  bool cyclic = false;  // it is a digit of Rader's window, and `weight` is among the places of that
};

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

class StageBuilder {
 public:
  StageBuilder(PassShape shape, const Tiling& tiling, const PassRecipe& choice)
      : shape_(std::move(shape)), inside_(tiling.inside), sharing_(tiling.sharing), choice_(choice) {}

  TileProgram build(Word shared_budget) && {
    std::optional<Stage> copy_in;
    std::optional<Stage> copy_out;
    if (choice_.stages_source) copy_in = stage_side(sum::source);
    if (choice_.stages_sink) copy_out = stage_side(sum::sink);
    add_digits();
    order_stages();
    if (prime_ >= 0) add_raders_stages();
    if (order_.size() + choice_.stages_source + choice_.stages_sink > max_stages ||
        digits_.size() > max_loops + (prime_ >= 0 ? 1 : 0))
      return {};
    if (sharing_.late() && !inside_.empty()) return {};
    if (order_.size() > 1) lay_out(shared_budget);
    if (shape_.convolves && !shape_.filter.expressed())
      number_table(0, order_[middle_], sharing_.blocks > 1 ? 1 : 0, shape_.pieces.front().length);
    if (prime_ >= 0) describe_raders_window();

    if (copy_in) result_.stages.push_back(*copy_in);
    for (std::size_t number = 0; number < order_.size(); ++number) result_.stages.push_back(stage_at(number));
    if (copy_out) result_.stages.push_back(*copy_out);
    for (Stage& stage : result_.stages) stage.wide = shape_.wide || needs_wide_sums(stage);
    return std::move(result_);
  }

 private:
  static void set_loops(Stage& stage, std::vector<Loop> loops) {
    merge_loops(loops);
    stage.loop_count = static_cast<Word>(loops.size());
    stage.butterflies = 1;
    for (const Loop& loop : loops) stage.butterflies *= loop.count;
    std::ranges::copy(loops, stage.loops);
  }

  // Moves one side of the pass into shared memory, and returns the stage that copies it in the order of its addresses.
  Stage stage_side(int side) {
    Operand& operand = side == sum::source ? shape_.source : shape_.sink;
    struct Extent {
      Loop loop;
      Word* stride;
    };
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
      if (!operand.folded()) add(piece.length, (side == sum::source ? piece.in : piece.out).step[side], piece.in);
    }
    for (Loop& loop : inside_) add(loop.count, loop.step[side], loop, true);
    std::ranges::sort(extents, {}, [&](const Extent& extent) { return std::abs(extent.loop.step[side]); });

    std::vector<Loop> loops;
    Word extent = 1;
    for (auto& [loop, stride] : extents) {
      // An odd pitch puts the threads that run across rows in different banks.
      *stride = loop.step[sum::source + sum::sink - side] = extent | 1;
      extent = *stride * loop.count;
      loops.push_back(loop);
    }
    Operand global{};
    std::swap(global.global, operand.global);
    std::swap(global.element, operand.element);
    std::swap(global.expression, operand.expression);
    std::swap(global.streams, operand.streams);
    std::swap(global.recurs, operand.recurs);
    std::swap(global.outermost, operand.outermost);
    std::swap(global.conjugates, operand.conjugates);
    std::swap(global.scattered, operand.scattered);
    Operand shared{};
    shared.real = global.real = operand.real;
    shared.base = operand.base = result_.shared_bytes / shape_.bytes(operand);
    result_.shared_bytes += (extent * shape_.bytes(operand) + 15) / 16 * 16;

    Stage stage{};
    stage.radix = stage.period = stage.blocks = 1;
    stage.source = side == sum::source ? global : shared;
    stage.sink = side == sum::source ? shared : global;
    set_loops(stage, loops);
    return stage;
  }

  // The stage that sends, in a cluster.
  [[nodiscard]] std::size_t sender() const { return sharing_.late() ? 1 : 0; }

  static void deal(TileDigit& digit, const Dealt& dealt) {
    digit.size = dealt.each;
    if (dealt.bound > 0) digit.in.step[sum::bound + dealt.bound] = 1;
  }

  void add_digits() {
    for (std::size_t number = 0; number < shape_.pieces.size(); ++number) {
      const Piece& piece = shape_.pieces[number];
      const bool real = piece.real_radix > 0;
      const bool shared = sharing_.blocks > 1 && sharing_.piece == static_cast<int>(number);
      std::vector<int> radices;
      if (sharing_.late()) {
        radices = {sharing_.earlier_radix, sharing_.bins.radix, sharing_.points.radix};
      } else if (real || shared || piece.length == 1) {
        radices = {real ? piece.real_radix : shared ? sharing_.bins.radix : 1};
      }
      const Word leading = std::reduce(radices.begin(), radices.end(), Word{1}, std::multiplies{});
      const std::vector<int>& rest = radices_for(piece.length / leading / piece.prime, choice_.largest_radix);
      std::ranges::copy(rest, std::back_inserter(radices));
      // Rader's stages stay within the tile, and the one stage after them applies their twiddles. Those of radix 1
      // run only where they are the first or the last.
      if (piece.prime > 1) {
        if (rest.empty() || (radices.size() == 1 && number == 0)) radices.push_back(1);
        if (radices.size() == 1) radices.insert(radices.begin(), 1);
        radices.insert(radices.end() - 1, static_cast<int>(piece.prime));
        prime_ = static_cast<int>(digits_.size() + radices.size()) - 2;
      }
      // Only a complex stage can multiply by the filter.
      if (real && shape_.convolves && radices.size() == 1 && shape_.pieces.size() == 1) radices.push_back(1);
      Word points_below = piece.length;
      Word bins_below = 1;
      for (std::size_t i = 0; i < radices.size(); ++i) {
        const int radix = radices[i];
        const bool halves = real && i == 0;
        points_below /= radix;
        const Loop out = shape_.convolves ? scaled(piece.out, points_below, 0)
                         : halves         ? piece.real_out
                                          : scaled(piece.out, bins_below, 0);
        digits_.push_back({radix, halves ? radix / 2 + 1 : radix, static_cast<int>(number), points_below * piece.weight,
                           scaled(piece.in, points_below, 0), out});
        digits_.back().bin = scaled(piece.in, piece.length / points_below / radix, 0);
        digits_.back().bin.step[sum::real_digit] = halves;
        if (!halves) bins_below *= radix;
        if (shared && i == sender()) dealt_ = digits_.size() - 1;
      }
    }
    if (sharing_.late()) {
      early_ = digits_;
      deal(early_[dealt_ + 1], sharing_.points);
    }
    if (sharing_.blocks > 1) deal(digits_[dealt_], sharing_.bins);
    for (const Loop& loop : inside_) digits_.push_back({.size = loop.count, .in = loop, .out = loop, .bin = loop});
  }

  // The threads of the first and the last stage cannot run along their own digit, so those take far-apart digits.
  void order_stages() {
    const int transformed = static_cast<int>(digits_.size() - inside_.size());
    order_.resize(transformed);
    std::iota(order_.begin(), order_.end(), 0);
    const auto real =
        std::ranges::find_if(order_, [&](int digit) { return shape_.pieces[digits_[digit].piece].real_radix > 0; });
    if (real != order_.end()) std::rotate(order_.begin(), real, real + 1);
    // A stage that only copies is worth its while where any other would have short runs.
    const auto copies = [&](int digit) { return prime_ >= 0 && digits_[digit].radix == 1; };
    constexpr Word least_run_bytes = 48;
    if (real == order_.end() && copies(0) && prime_ == 1 && transformed > 3 &&
        stride_of(digits_[3].in, sum::source, shape_.source) * shape_.bytes(shape_.source) >= least_run_bytes)
      std::rotate(order_.begin(), order_.begin() + 3, order_.begin() + 4);
    auto last = order_.end() - 1;
    const auto spacing = [&](int digit) {
      return copies(digit) ? least_run_bytes - 1
                           : stride_of(digits_[digit].out, sum::sink, shape_.sink) * shape_.bytes(shape_.sink);
    };
    for (auto digit = order_.begin() + 1; digit < order_.end(); ++digit) {
      const bool ends_piece = *digit + 1 == transformed || digits_[*digit + 1].piece != digits_[*digit].piece;
      if (ends_piece && spacing(*digit) > spacing(*last)) last = digit;
    }
    std::rotate(last, last + 1, order_.end());
    order_.erase(std::remove_if(order_.begin() + 1, std::max(order_.end() - 1, order_.begin() + 1), copies),
                 std::max(order_.end() - 1, order_.begin() + 1));
    if (shape_.convolves) middle_ = transformed - 1;
    for (int number = middle_ - 1; number >= 0; --number) order_.push_back(int{order_[number]});
  }

  [[nodiscard]] const Piece& prime_piece() const { return shape_.pieces[digits_[prime_].piece]; }

  // They take the place of the prime's stage, and run down the digits of the window and up again.
  void add_raders_stages() {
    auto place = order_.erase(std::ranges::find(order_, prime_));
    Word below = prime_piece().window;
    for (const int radix : radices_for(below, choice_.largest_radix)) {
      below /= radix;
      place = order_.insert(place, below > 1 ? 2 : 1, static_cast<int>(digits_.size())) + 1;
      digits_.push_back({.radix = radix, .size = radix, .piece = digits_[prime_].piece, .weight = below, .cyclic = true});
    }
    middle_ = static_cast<int>(place - order_.begin()) - 1;
  }

  void describe_raders_window() {
    Window& window = result_.window;
    window.length = prime_piece().window;
    window.signal = prime_piece().prime;
    const auto first = static_cast<int>(std::ranges::find(digits_, true, &TileDigit::cyclic) - digits_.begin());
    number_table(first, order_[middle_], 0, window.length);
    for (int digit = order_[middle_]; digit >= first; --digit)
      window.slot_digits.emplace_back(digits_[digit].size, digits_[digit].shared);
    window.slot_digits.emplace_back(2, zero_slot_);
  }

  // Neighbouring threads take neighbouring memory: the sink's in the last stage, and otherwise the source's, whose
  // order shared memory keeps. There the digits of Rader's window are the outermost, and stand for the prime.
  [[nodiscard]] Lanes lanes_of(int own, bool last) const {
    Lanes lanes;
    const bool in_window = own < 0 || digits_[own].cyclic;
    for (int digit = 0; digit < static_cast<int>(digits_.size()); ++digit) {
      if (digit != own && (in_window ? digit != prime_ : !digits_[digit].cyclic)) lanes.push_back(digit);
    }
    const bool at_end = own == order_.front() || own == order_.back();
    std::ranges::sort(lanes, {}, [&](int digit) {
      if (digits_[digit].cyclic || (digit == prime_ && !at_end)) return std::tuple(2, digits_[digit].weight, digit);
      const Word stride = last ? stride_of(digits_[digit].out, sum::sink, shape_.sink)
                               : stride_of(digits_[digit].in, sum::source, shape_.source);
      return std::tuple(stride == 0 ? 1 : 0, stride, digit);
    });
    return lanes;
  }

  // With one stage, the side that is global decides. One whose expression has arrays runs along the leading one.
  [[nodiscard]] Lanes lanes_at(std::size_t number) const {
    Lanes lanes = lanes_of(order_[number], number + 1 == order_.size() && (number > 0 || !shape_.source.global));
    if (shape_.filter.expressed() && number > 0 && static_cast<int>(number) == middle_) {
      std::ranges::stable_sort(lanes, {}, [&](int digit) {
        const Word stride = std::abs(digits_[digit].bin.step[sum::filter]);
        return std::pair(stride == 0, stride);
      });
    }
    return lanes;
  }

  // For the stages from `first` to `last`, which hand the tile on in that layout. Returns its extent in points.
  Word lay_out(std::vector<TileDigit>& digits, std::size_t first, std::size_t last, Word most_points) const {
    const Lanes inner_first = lanes_of(-1, false);
    std::vector<Word> strides{1};
    std::vector<Word> sizes;
    for (const int digit : inner_first) {
      sizes.push_back(digits[digit].size);
      strides.push_back(strides.back() * sizes.back());
    }
    if (most_points > 0) {
      std::vector<Lanes> accesses;
      for (std::size_t number = first; number <= last; ++number) {
        Lanes lanes = lanes_at(number);
        if (const auto prime = std::ranges::find(lanes, prime_); prime != lanes.end()) {
          const auto cyclic = std::ranges::find_if(inner_first, [&](int digit) { return digits_[digit].cyclic; });
          lanes.insert(lanes.erase(prime), cyclic, inner_first.end());
        }
        for (int& digit : lanes) digit = static_cast<int>(std::ranges::find(inner_first, digit) - inner_first.begin());
        // A middle stage both reads and writes.
        accesses.insert(accesses.end(), number == first || number == last ? 1 : 2, lanes);
      }
      strides = padded_strides(sizes, accesses, 128 / shape_.point_bytes, most_points);
    }
    for (std::size_t i = 0; i < sizes.size(); ++i) digits[inner_first[i]].shared = strides[i];
    return strides.back();
  }

  void lay_out(Word shared_budget) {
    Word most_points = (shared_budget - result_.shared_bytes) / shape_.point_bytes;
    if (prime_ >= 0) most_points = most_points * prime_piece().window / (prime_piece().window + 1);
    Word extent = lay_out(digits_, sender(), order_.size() - 1, most_points);
    // The prime's point 0 follows the window.
    if (prime_ >= 0) zero_slot_ = std::exchange(extent, extent + digits_.back().shared);
    if (sharing_.late()) extent = std::max(extent, lay_out(early_, 0, sender(), most_points));
    tile_operand_.base = result_.shared_bytes / shape_.point_bytes;
    result_.shared_bytes += extent * shape_.point_bytes;
  }

  // The filter's table lies block after block, in the order in which the stage that multiplies reads it.
  void number_table(int first, int last, int dealt_digits, Word length) {
    std::vector<int> outer_first(last - first + 1);
    std::iota(outer_first.begin(), outer_first.end(), first);
    std::rotate(outer_first.begin() + dealt_digits, outer_first.end() - 1, outer_first.end());
    Word below = length;
    for (const int number : outer_first) {
      TileDigit& digit = digits_[number];
      digit.table = below /= digit.radix;
      result_.window.table_digits.emplace_back(digit.radix, length / digit.radix / digit.weight);
    }
  }

  [[nodiscard]] Loop loop_along(const TileDigit& digit, const TileDigit& own, const Stage& stage, bool first,
                                bool last) const {
    Loop loop{digit.size, {}};
    loop.step[sum::source] = first ? digit.in.step[sum::source] : digit.shared;
    loop.step[sum::sink] = last ? digit.out.step[sum::sink] : digit.shared;
    if (digit.piece == own.piece && digit.cyclic == own.cyclic && digit.weight < own.weight)
      loop.step[sum::angle] = digit.weight;
    if (digit.piece < 0 && stage.tile_angle) loop.step[sum::angle] = digit.in.step[sum::angle];
    if (stage.source.windowed() || stage.sink.windowed())
      loop.step[sum::place] = digit.cyclic ? digit.weight : digit.in.step[sum::place];
    if (prime_ >= 0 && &digit == &digits_[prime_]) {
      loop.step[sum::place] = 1;
      if (&own == &digit + 1) loop.step[sum::angle] = 1;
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
    if (stage.source.folded() || stage.sink.folded()) {
      const Loop& bins = stage.sink.folded() ? digit.out : digit.in;
      loop.step[sum::real_digit] = bins.step[sum::real_digit];
      std::copy_n(bins.step + sum::frequency, 3, loop.step + sum::frequency);
    }
    return loop;
  }

  void adapt_to_prime(Stage& stage, std::size_t number) const {
    const TileDigit& own = digits_[order_[number]];
    const Piece& piece = prime_piece();
    if (order_[number] == prime_ + 1 && own.radix > 1)
      stage.twiddles = twiddles::before, stage.period = own.radix * piece.prime;
    if (!own.cyclic) {
      stage.source.permuted = number > 0;
      stage.sink.permuted = number + 1 < order_.size();
    } else if (piece.window > piece.prime) {
      if (!digits_[order_[number - 1]].cyclic) stage.source.places = piece.prime - 1;
      if (!digits_[order_[number + 1]].cyclic) stage.sink.places = piece.prime - 1;
    }
  }

  [[nodiscard]] Stage stage_at(std::size_t number) const {
    const bool first = number == 0;
    const bool last = number + 1 == order_.size();
    const TileDigit& own = digits_[order_[number]];
    const Piece& piece = shape_.pieces[own.piece];
    Stage stage{};
    stage.radix = own.radix;
    stage.operation = first && piece.real_radix > 0 ? operation::from_reals : operation::transform;
    if (shape_.convolves && last && piece.real_radix > 0) stage.operation = operation::to_reals;
    if (static_cast<int>(number) == middle_) {
      stage.operation = operation::convolve;
      stage.filter = shape_.filter;
      stage.zero_slot = zero_slot_;
    }
    const bool returning = (shape_.convolves || own.cyclic) && static_cast<int>(number) > middle_;
    stage.twiddles = own.weight == 1 || own.radix == 1 ? twiddles::none
                     : returning                       ? twiddles::before
                                                       : twiddles::after;
    stage.period = own.radix * own.weight;
    stage.tile_angle = piece.weight > 1;
    stage.source = first ? shape_.source : tile_operand_;
    stage.sink = last ? shape_.sink : tile_operand_;
    if (prime_ >= 0) adapt_to_prime(stage, number);
    const bool exchanges = sharing_.blocks > 1 && order_[number] == order_[sender()];
    if (exchanges) (number == sender() ? stage.sink : stage.source).remote = sharing_.bins.each;
    stage.blocks = exchanges && !sharing_.late() ? sharing_.blocks : 1;
    const bool early = sharing_.late() && number <= sender();
    const auto along = [&](std::size_t digit) {
      Loop loop = loop_along((early ? early_ : digits_)[digit], own, stage, first, last);
      if (early && exchanges) loop.step[sum::sink] = digits_[digit].shared;
      return loop;
    };
    stage.point = along(order_[number]);
    std::vector<Loop> loops;
    for (const int digit : lanes_at(number)) loops.push_back(along(digit));
    set_loops(stage, std::move(loops));
    if (exchanges)
      stage.senders = early ? stage.butterflies / sharing_.points.each * sharing_.points.radix : stage.butterflies;
    if (early) {
      // In its own shared memory, each block's points start at 0.
      stage.block = scaled(along(dealt_ + 1), sharing_.points.each, sharing_.blocks);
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
  Sharing sharing_;
  const PassRecipe& choice_;
  std::vector<TileDigit> digits_;
  std::vector<TileDigit> early_;  // as a block holds them until a late exchange
  std::size_t dealt_ = 0;         // the digit whose bins a cluster deals out
  std::vector<int> order_;        // the digit of each stage
  int middle_ = -1;               // the stage that multiplies by a filter
  int prime_ = -1;                // the digit that takes Rader's algorithm
  Word zero_slot_ = 0;            // as in Stage
  Operand tile_operand_{};
  TileProgram result_;
};

}  // namespace

TileProgram stages_of(const PassShape& shape, const Tiling& tiling, const PassRecipe& choice, Word shared_budget) {
  return StageBuilder(shape, tiling, choice).build(shared_budget);
}

}  // namespace onetrip
