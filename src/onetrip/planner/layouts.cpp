#include "onetrip/planner/layouts.hpp"

#include <tuple>

#include "fftmath/bits.hpp"
#include "onetrip/planner/backwards.hpp"
#include "onetrip/planner/rader.hpp"

namespace onetrip {
namespace {

struct Layout {
  Place place;
  std::vector<Word> strides;  // of each digit
  bool ring = false;
};

bool writes(const FlowPass& pass, int digit) {
  return std::ranges::count(pass.folded, digit) > 0 || std::ranges::any_of(pass.transformed, [&](const Move& move) {
           return move.to.digit == digit || move.real_bin == digit;
         });
}

bool reads(const FlowPass& pass, int digit) {
  return std::ranges::any_of(pass.transformed, [&](const Move& move) {
    return move.from.digit == digit || (pass.leaves_window && move.real_bin == digit);
  });
}

bool keeps_sizes(const FlowPass& pass) {
  return pass.folded[2] < 0 && !pass.enters_window && !pass.leaves_window &&
         std::ranges::none_of(pass.transformed, [](const Move& move) { return move.real_bin >= 0; });
}

class Placer {
 public:
  Placer(const Transform& transform, const Recipe& recipe)
      : undone_(transform.course == Course::backward),
        transform_(undone_ ? turned_round(transform) : transform),
        recipe_(recipe),
        flow_(flow_of(transform_, recipe)),
        layouts_(flow_.boundaries.size()) {
    for (const Digit& digit : flow_.digits) sizes_.push_back(digit.size);
  }

  Placement place() && {
    layouts_.front() = callers_layout(Buffer::input);
    for (int first = 0, end = 1; first < recipe_.pass_count; first = end++) {
      while (recipe_.passes[end - 1].joins_next) ++end;
      if (end == recipe_.pass_count || may_rest_in_output(end)) {
        layouts_[end] = callers_layout(Buffer::output);
      } else {
        layouts_[end] = scratch_layout(first, end, sizes_, result_.workspace_bytes);
      }
      result_.launches.push_back(launch_over(first, end));
    }
    result_.windows = std::move(flow_.windows);
    if (undone_) turn_round(result_);
    return std::move(result_);
  }

 private:
  [[nodiscard]] const Axis& axis_of(int digit) const {
    const int axis = flow_.digits[digit].axis;
    return axis < transform_.rank() ? transform_.axes[axis] : transform_.batches[axis - transform_.rank()];
  }

  [[nodiscard]] Layout callers_layout(Buffer buffer) const {
    Layout layout{{buffer}, {}};
    for (int digit = 0; digit < static_cast<int>(sizes_.size()); ++digit) {
      layout.strides.push_back(buffer == Buffer::input
                                   ? flow_.digits[digit].weight * axis_of(digit).input_stride
                                   : flow_.digits[digit].output_weight * axis_of(digit).output_stride);
    }
    return layout;
  }

  [[nodiscard]] bool may_rest_in_output(int boundary) const {
    // Out of place, the R2C's output is the C2R's input.
    if (!recipe_.rests_in_output || transform_.half_storage() || (undone_ && !transform_.in_place)) return false;
    if (transform_.expressed(part::after)) return false;
    return std::ranges::all_of(flow_.boundaries[boundary], [&](int number) {
      const Digit& digit = flow_.digits[number];
      // In place, a tile may write only where it read.
      return digit.output_weight > 0 && (!transform_.in_place || digit.output_weight == digit.weight);
    });
  }

  // Whether the passes are one window, whose bins are as many as its points.
  [[nodiscard]] bool are_whole_window(int first, int end) const {
    const FlowPass& opening = flow_.passes[first];
    const FlowPass& closing = flow_.passes[end - 1];
    return opening.enters_window && closing.leaves_window && opening.window == closing.window && closing.folded[2] < 0;
  }

  // For the boundary `end`, which follows the passes from `first`. It takes its memory from `used` on.
  Layout scratch_layout(int first, int end, const std::vector<Word>& sizes, Word& used) const {
    const Layout& before = layouts_[first];
    const bool ring = &sizes != &sizes_;
    const bool reusable = before.place.buffer == Buffer::workspace && before.ring == ring;
    Layout same = before;
    if (reusable && are_whole_window(first, end)) {
      same.strides[flow_.passes[end - 1].transformed.front().to.digit] =
          same.strides[flow_.passes[first].transformed.front().from.digit];
      return same;
    }
    if (reusable && std::all_of(flow_.passes.begin() + first, flow_.passes.begin() + end, keeps_sizes)) {
      for (int number = first; number < end; ++number) {
        for (const Move& move : flow_.passes[number].transformed)
          same.strides[move.to.digit] = same.strides[move.from.digit];
      }
      return same;
    }

    std::vector<int> inner_first = flow_.boundaries[end];
    std::ranges::sort(inner_first, {}, [&](int number) {
      const Digit& digit = flow_.digits[number];
      // The output's strides are never zero or equal, unlike the input's.
      return std::tuple(std::abs(axis_of(number).output_stride), -digit.axis, digit.significance, !digit.real_bin);
    });
    // The pass that takes columns gets aligned ones.
    const bool wrote_rows = writes(flow_.passes[end - 1], inner_first.front());
    const auto first_row = std::ranges::find_if(inner_first, [&](int digit) {
      return wrote_rows ? reads(flow_.passes[end], digit) : writes(flow_.passes[end - 1], digit);
    });
    Layout layout{{Buffer::workspace, used}, std::vector<Word>(sizes.size()), ring};
    const Word line = 128 / transform_.stored_bytes();
    Word extent = 1;
    for (auto digit = inner_first.begin(); digit != inner_first.end(); ++digit) {
      if (digit == first_row && extent >= line)
        extent = round_up(extent, extent >= (ring ? 4 : 16) * line ? line : line / 4);
      layout.strides[*digit] = extent;
      extent *= sizes[*digit];
    }
    used += round_up(extent * transform_.stored_bytes(), workspace_alignment);
    return layout;
  }

  [[nodiscard]] bool numbers_signals(int digit) const {
    return transform_.numbers_signals && flow_.digits[digit].axis == transform_.rank();
  }

  // An operand has three axes, and ends with the transform's.
  [[nodiscard]] int map_axis(int axis) const { return axis + 3 - transform_.rank(); }

  // The axis of the half spectrum into which the pass folds that digit, or -1.
  [[nodiscard]] int folded_axis(const FlowPass& pass, int digit) const {
    const int axis = map_axis(flow_.digits[digit].axis);
    return axis < 3 && pass.folded[axis] >= 0 ? axis : -1;
  }

  [[nodiscard]] Loop loop_of(int number, const Move& move) const {
    Loop loop{move.size, {}};
    loop.step[sum::source] = move.from.weight * layouts_[number].strides[move.from.digit];
    loop.step[sum::angle] = move.angle;
    const bool tabled = !transform_.expressed(part::between);
    if (tabled) loop.step[sum::place] = move.place;
    const Digit& from = flow_.digits[move.from.digit];
    const Digit& to = flow_.digits[move.to.digit];
    const bool batched = from.axis >= transform_.rank();
    if (batched && (transform_.asks_for_signals || transform_.scattered()))
      loop.step[sum::signal] = transform_.signals_within(from.axis - transform_.rank());
    if (!batched && number == 0 && transform_.expressed(part::before))
      loop.step[sum::source_position + map_axis(from.axis)] = move.from.weight * from.weight;
    if (recipe_.passes[number].role == Role::convolves) {
      loop.step[sum::filter] =
          tabled ? move.place : (batched ? 1 : move.frequency) * axis_of(move.from.digit).filter_stride;
      if (!tabled && !batched) loop.step[sum::frequency + map_axis(from.axis)] = move.frequency;
      if (!tabled) loop.step[sum::real_digit] = from.real_bin;
    }
    if (const int axis = folded_axis(flow_.passes[number], move.to.digit); axis >= 0) {
      loop.step[sum::frequency + axis] = move.to.weight * to.weight;
      loop.step[sum::real_digit] = to.real_bin;
    } else {
      loop.step[sum::sink] = move.to.weight * layouts_[number + 1].strides[move.to.digit];
      if (!batched && number + 1 == recipe_.pass_count && transform_.expressed(part::after))
        loop.step[sum::sink_position + map_axis(to.axis)] = move.to.weight * to.output_weight;
    }
    return loop;
  }

  // The digits that all the passes leave alone tell groups apart. A group holds as much of each as makes its runs in
  // memory long enough and its tiles full. Returns the sizes of all digits within a group.
  std::vector<Word> group_sizes(int first, int end, std::vector<int>& common) const {
    for (const int digit : flow_.boundaries[first]) {
      const auto spares = [&](const FlowPass& pass) {
        return std::ranges::any_of(pass.others,
                                   [&](const Move& move) { return move.passes_through() && move.from.digit == digit; });
      };
      if (std::all_of(flow_.passes.begin() + first, flow_.passes.begin() + end, spares)) common.push_back(digit);
    }
    const auto nearest = [&](int digit) {
      const FlowPass& last = flow_.passes[end - 1];
      const int axis = folded_axis(last, digit);
      const Word sink = axis < 0 ? layouts_[end].strides[digit]
                                 : flow_.digits[digit].weight * layouts_[end].strides[last.folded[axis]];
      const Word source = std::abs(layouts_[first].strides[digit]);
      return source == 0 ? std::abs(sink) : std::min(source, std::abs(sink));
    };
    std::ranges::sort(common, {}, nearest);

    std::vector<Word> sizes = sizes_;
    for (const int digit : common) sizes[digit] = 1;
    Word points = 1;
    for (const int digit : flow_.boundaries[first + 1]) points *= sizes[digit];
    const PassRecipe& choice = recipe_.passes[first];
    const Word run = std::max(choice.run_bytes, recipe_.passes[end - 1].run_bytes) / transform_.stored_bytes();
    bool overhangs = false;
    for (const int digit : common) {
      const Word wanted =
          std::max(ceil_div(run, std::max<Word>(nearest(digit), 1)), ceil_div<Word>(choice.tile_points, points));
      if (numbers_signals(digit)) {
        sizes[digit] = overhangs ? 1 : wanted;
        overhangs = overhangs || wanted > 1;
        continue;
      }
      sizes[digit] = 3 * wanted >= 2 * sizes_[digit] ? sizes_[digit] : wanted;
      while (overhangs && sizes_[digit] % sizes[digit] != 0) --sizes[digit];
      overhangs = overhangs || sizes_[digit] % sizes[digit] != 0;
      points *= sizes[digit];
    }
    return sizes;
  }

  [[nodiscard]] Operand operand_at(int boundary, bool joined_end) const {
    Operand operand{};
    operand.global = 1;
    operand.streams = joined_end;
    operand.outermost = boundary == 0 || boundary == recipe_.pass_count;
    operand.real = (boundary == 0 && transform_.real_input()) || (operand.outermost && transform_.real_output());
    operand.element = operand.outermost || transform_.rests_as_stored || !transform_.half_storage()
                          ? transform_.element()
                          : Word{element::packed};
    if (operand.outermost) operand.expression = transform_.expressions[boundary == 0 ? part::before : part::after];
    if (const Buffer buffer = layouts_[boundary].place.buffer; buffer != Buffer::workspace) {
      const int array = (buffer == Buffer::input) != undone_ ? caller::input : caller::output;
      if (const Word terms = transform_.scatter_terms.at(array); terms > 0) operand.scattered = {array, terms};
      if (array == caller::input && transform_.overlap > 1) operand.recurs = transform_.overlap;
    }
    return operand;
  }

  void fold(Folding& folding) const {
    folding.real_radix = recipe_.real_radix;
    folding.pairs_edges = recipe_.real_axis + 1 < transform_.rank();
    folding.rows_only = recipe_.takes_rows_first(transform_);
    std::ranges::fill(folding.lengths, 1);
  }

  void add_maps(int number, PassShape& shape) const {
    const FlowPass& pass = flow_.passes[number];
    if (pass.folded[2] >= 0) fold(shape.sink.folding);
    for (int axis = 0; axis < 3; ++axis) {
      const int digit = pass.folded[axis];
      if (digit < 0) continue;
      shape.sink.folding.lengths[axis] = axis_of(digit).length;
      shape.sink.folding.strides[axis] = layouts_[number + 1].strides[digit];
    }
    // A C2R runs the window backwards.
    shape.source.conjugates = pass.enters_window;
    shape.sink.conjugates = pass.leaves_window;
    if (transform_.expressed(part::between) && shape.convolves) {
      shape.filter.expression = transform_.expressions[part::between];
      if (transform_.real()) fold(shape.filter.folding);
      if (transform_.whole_spectrum) shape.filter.folding.whole = shape.filter.folding.pairs_edges = 1;
      for (int axis = 0; transform_.real() && axis < transform_.rank(); ++axis)
        shape.filter.folding.lengths[map_axis(axis)] = transform_.axes[axis].length;
    }
    if (pass.window < 0 || transform_.expressed(part::between)) return;
    const Window& window = flow_.windows[pass.window];
    if (pass.enters_window) {
      shape.source.places = window.inputs;
      shape.source.chirped = !transform_.convolves();
    }
    if (pass.leaves_window) {
      shape.sink.places = window.outputs;
      shape.sink.chirped = !transform_.convolves();
      if (window.outputs < window.signal) shape.sink.real_length = window.signal;
    }
  }

  PlacedLaunch launch_over(int first, int end) {
    PlacedLaunch launch;
    std::vector<int> common;
    const std::vector<Word> sizes = end - first > 1 ? group_sizes(first, end, common) : sizes_;
    bool rests = true;
    for (int inner = first + 1; inner < end; ++inner) rests = rests && may_rest_in_output(inner);
    for (int inner = first + 1; inner < end; ++inner) {
      layouts_[inner] =
          rests ? callers_layout(Buffer::output) : scratch_layout(inner - 1, inner, sizes, launch.slot_bytes);
      Word bytes = transform_.stored_bytes();
      for (const int digit : flow_.boundaries[inner]) bytes *= sizes[digit];
      launch.group_bytes = std::max(launch.group_bytes, bytes);
    }
    for (const int digit : common) launch.groups *= ceil_div(sizes_[digit], sizes[digit]);

    for (int number = first; number < end; ++number) {
      const FlowPass& pass = flow_.passes[number];
      PassShape shape;
      shape.point_bytes = transform_.point_bytes();
      if (transform_.rests_as_stored) shape.large_tile_element = transform_.element();
      shape.source = operand_at(number, end - first > 1 && number == first);
      shape.sink = operand_at(number + 1, end - first > 1 && number + 1 == end);
      shape.convolves = recipe_.passes[number].role == Role::convolves;
      shape.backwards = undone_;
      shape.in_place = transform_.in_place && recipe_.pass_count == 1;
      shape.wide = transform_.wide;
      shape.open_ended = transform_.numbers_signals && common.empty();
      add_maps(number, shape);
      for (const Move& move : pass.transformed) {
        Piece piece{move.size, move.angle, loop_of(number, move), loop_of(number, move)};
        if (const PassRecipe& own = recipe_.passes[number]; own.takes_raders() && move.size % own.signal == 0)
          piece.prime = own.signal, piece.window = raders_window(own.signal, own.largest_radix);
        if (move.real_bin >= 0) {
          piece.real_radix = recipe_.real_radix;
          piece.real_out = shape.convolves ? piece.out
                           : pass.leaves_window
                               ? loop_of(number, {.size = 1, .from = {move.real_bin}, .to = move.to})
                               : loop_of(number, {.size = 1, .from = move.from, .to = {move.real_bin}});
        }
        shape.pieces.push_back(piece);
      }
      shape.groups.resize(common.size());
      for (const Move& move : pass.others) {
        Loop loop = loop_of(number, move);
        if (const auto shared = std::ranges::find(common, move.from.digit); shared != common.end()) {
          loop.count = sizes[*shared];
          if (numbers_signals(*shared) ? loop.count > 1 : move.size % loop.count != 0) {
            loop.step[sum::bound] = 1;
            shape.group_limit = move.size;
          }
          Loop& groups = shape.groups[shared - common.begin()];
          groups = scaled(loop, loop.count, ceil_div(move.size, loop.count));
          if (layouts_[number].ring) groups.step[sum::source] = 0;
          if (layouts_[number + 1].ring) groups.step[sum::sink] = 0;
        }
        shape.others.push_back(loop);
      }
      if (recipe_.passes[number].role == Role::closes) turn_round(shape);
      launch.passes.push_back(
          {std::move(shape), layouts_[number].place, layouts_[number + 1].place, number, pass.window});
    }
    return launch;
  }

  bool undone_;  // a C2R is placed as the R2C that it undoes
  Transform transform_;
  const Recipe& recipe_;
  Flow flow_;
  std::vector<Word> sizes_;
  std::vector<Layout> layouts_;  // at each boundary
  Placement result_;
};

}  // namespace

Placement place_passes(const Transform& transform, const Recipe& recipe) { return Placer(transform, recipe).place(); }

}  // namespace onetrip
