#include "onetrip/general/steps.hpp"

#include <array>
#include <numeric>
#include <utility>

#include "onetrip/failure.hpp"
#include "onetrip/general/wall_maps.hpp"
#include "onetrip/planner/factors.hpp"

namespace onetrip::general {
namespace {

constexpr int sector_bytes = 32;
constexpr int copied_length = 1024;

// The transformed axes come first, then the batch's, and last one for the two parts of complex data between walls.
using PerAxis = std::array<Word, ONETRIP_MAX_RANK + ONETRIP_MAX_BATCH_RANK + 1>;

// An operand over whole axes, before a step cuts one into digits. Its `stride` is that of the axis in hand.
struct End {
  Operand operand;
  Binding binding;
  PerAxis strides{};  // in bytes
};

// A dimension along which lines differ, with its steps in the source, the sink and the filter.
struct LineAxis {
  Word count = 1;
  std::array<Word, 3> strides{};
  std::array<Word, 3> weights{};
};

// In a long transform, a step leaves a digit's bins where its points were. Only the last step sorts them.
enum class Order : std::uint8_t { points, bins };

bool is_rough(Word length) { return length > 1 && prime_factors(length).back() > largest_summed_prime; }

Word window_for(Word length) {
  const auto work = [](Word window) { return window * (std::ssize(radices_for(window, largest_butterfly)) + 2); };
  return std::ranges::min(smooth_lengths(2 * length - 1, 5 * length / 2, 7), {}, work);
}

class StepPlanner {
 public:
  StepPlanner(const Transform& transform, const Card& card, Word& workspace_bytes)
      : transform_(transform), tiler_(transform.point_bytes(), card), workspace_bytes_(workspace_bytes) {
    axes_ = transform.axes;
    axes_.insert(axes_.end(), transform.batches.begin(), transform.batches.end());
    axes_.emplace_back();
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) counts_[axis] = transform.extent(axes_[axis], false);
  }

  std::vector<StepLaunch> plan() && {
    End from = callers(Buffer::input);
    const End output = callers(Buffer::output);
    const End between = transform_.rank() > 1 ? resting_place() : output;
    const Word kept = used_;
    for (int done = 0; done < transform_.rank(); ++done, from = between, used_ = kept) {
      axis_ = transform_.course == Course::backward ? done : last() - done;
      const bool ends = done + 1 == transform_.rank();
      const Word written = transform_.extent(axes_[axis_], true);
      End source = along_axis(from, counts_[axis_]);
      End sink = along_axis(ends ? output : between, written);
      sink.binding.takes_scale = ends;
      if (transform_.convolves()) {
        filter_axis(source, sink);
      } else if (axes_[axis_].has_walls()) {
        transform_walled_axis(source, sink);
      } else if (axes_[axis_].kind == Kind::real) {
        (transform_.real_input() ? sink : source).binding.takes_sign = true;
        transform_real_axis(axes_[axis_].length, transform_.real_input(), source, sink);
      } else {
        source.binding.takes_sign = sink.binding.takes_sign = true;
        transform_axis(axes_[axis_].length, source, sink);
      }
      counts_[axis_] = written;
    }
    return std::move(launches_);
  }

 private:
  [[nodiscard]] std::size_t last() const { return transform_.rank() - 1; }

  [[nodiscard]] End callers(Buffer buffer) const {
    const bool input = buffer == Buffer::input;
    const bool real = input ? transform_.real_input() : transform_.real_output();
    End end{.operand = {}, .binding = {Place{buffer}}};
    end.operand.gap = real ? 0 : transform_.stored_bytes() / 2;
    end.operand.element = transform_.element();
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      end.strides[axis] = input ? axes_[axis].input_stride * transform_.input_element_bytes()
                                : axes_[axis].output_stride * transform_.output_element_bytes();
    }
    return end;
  }

  [[nodiscard]] End complex_in(Place place) const {
    End end{.operand = {}, .binding = {place}};
    end.operand.gap = transform_.point_bytes() / 2;
    return end;
  }

  // Dense, with its axes in the output's order.
  End scratch(const PerAxis& counts, bool real = false) {
    std::vector<std::size_t> inner_first(axes_.size());
    std::iota(inner_first.begin(), inner_first.end(), 0);
    std::ranges::stable_sort(inner_first, {}, [&](std::size_t axis) { return std::abs(axes_[axis].output_stride); });
    End end = complex_in({Buffer::workspace, used_});
    if (real) end.operand.gap = 0;
    Word bytes = transform_.point_bytes() / (real ? 2 : 1);
    for (const std::size_t axis : inner_first) end.strides[axis] = std::exchange(bytes, bytes * counts[axis]);
    used_ += ceil_div(bytes, workspace_alignment) * workspace_alignment;
    workspace_bytes_ = std::max(workspace_bytes_, used_);
    return end;
  }

  End scratch_lines(Word length) {
    PerAxis counts = counts_;
    counts[axis_] = length;
    return along_axis(scratch(counts), length);
  }

  // Where the data lies between two axes.
  End resting_place() {
    if (!transform_.half_storage() && transform_.course != Course::backward) return callers(Buffer::output);
    if (!transform_.half_storage() && transform_.in_place) return callers(Buffer::input);
    PerAxis counts{};
    std::ranges::transform(axes_, counts.begin(), &Axis::length);
    if (transform_.real()) counts[last()] = counts[last()] / 2 + 1;
    return scratch(counts, transform_.reals);
  }

  [[nodiscard]] End along_axis(End end, Word count) const {
    end.operand.stride = std::exchange(end.strides[axis_], 0);
    end.operand.last = count;
    end.operand.last_imaginary = end.operand.gap == 0 ? 0 : count;
    return end;
  }

  void transform_walled_axis(End source, End sink) {
    const WallMaps maps = wall_maps_of(axes_[axis_], transform_.orthogonalizes);
    Word& parts = counts_[axes_.size() - 1] = transform_.reals ? 1 : 2;
    for (End* end : {&source, &sink}) {
      Operand& operand = end->operand;
      end->strides[axes_.size() - 1] = std::exchange(operand.gap, operand.stride);
      operand.last = maps.count(end == &sink);
      operand.walls = end == &sink ? maps.sink : maps.source;
      if (operand.walls.turn_parts > 0) operand.wall_turn = Angle::of(1, operand.walls.turn_parts);
    }
    sink.operand.scale = maps.gain;
    if (maps.periodic.kind == Kind::real) {
      transform_real_axis(maps.periodic.length, maps.course == Course::forward, source, sink);
    } else {
      transform_axis(maps.periodic.length, source, sink);
    }
    parts = 1;
  }

  // An even count of reals is half as many complex points.
  void transform_real_axis(Word length, bool from_reals, End source, End sink) {
    End& spectrum = from_reals ? sink : source;
    if (length % 2 == 1) {
      if (!from_reals) source.operand.map = Map::folded, source.operand.period = length;
      return transform_axis(length, source, sink);
    }
    Operand& reals = (from_reals ? source : sink).operand;
    reals.gap = std::exchange(reals.stride, 2 * reals.stride);
    reals.last = reals.last_imaginary = length / 2;
    Run(&parts)[2] = reals.walls.parts;
    parts[1] = {parts[0].at(1), 2 * parts[0].step};
    parts[0].step *= 2;
    const auto tangle = [&](Operand& operand) {
      operand.map = from_reals ? Map::untangled : Map::tangled;
      operand.period = length / 2;
      operand.tangle = Angle::of(1, length);
    };
    if (!from_reals || takes_one_step(length / 2, source, sink)) {
      tangle(spectrum.operand);
      return transform_axis(length / 2, source, sink);
    }
    // Mirror bins end in different tiles, so one more step brings them together.
    End paired = scratch_lines(length / 2);
    transform_axis(length / 2, source, paired);
    tangle(paired.operand);
    add_step({ceil_div<Word>(length / 2 + 1, copied_length), copied_length}, 1, paired, sink, Order::points, false);
  }

  [[nodiscard]] bool is_column(const End& end) const {
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      if (counts_[axis] > 1 && end.strides[axis] != 0 && std::abs(end.strides[axis]) < std::abs(end.operand.stride))
        return true;
    }
    return false;
  }

  // A window's tile may be narrow, since a long one takes three steps.
  [[nodiscard]] std::vector<Word> digits_of(Word length, const End& source, const End& sink, bool window) const {
    const bool columns = is_column(source) || is_column(sink);
    if (tiler_.fits(length, !columns ? 1 : window ? sector_bytes / 2 : sector_bytes)) return {length};
    std::vector<Word> primes = prime_factors(length);
    std::ranges::reverse(primes);
    for (std::size_t count = 2;; ++count) {
      std::vector<Word> digits(count, 1);
      for (const Word prime : primes) *std::ranges::min_element(digits) *= prime;
      std::ranges::sort(digits);
      if (std::ranges::all_of(digits, [&](Word digit) { return tiler_.fits(digit, sector_bytes); })) return digits;
    }
  }

  [[nodiscard]] bool takes_one_step(Word length, const End& source, const End& sink) const {
    const bool rough = is_rough(length);
    return digits_of(rough ? window_for(length) : length, source, sink, rough).size() == 1;
  }

  void transform_axis(Word length, End source, End sink) {
    if (!is_rough(length)) {
      const std::vector<Word> digits = digits_of(length, source, sink, false);
      if (digits.size() > 1) source = go_down(digits, source, scratch_lines(length));
      return add_step(digits, digits.size() - 1, source, sink, Order::bins);
    }
    // Bluestein's algorithm: a convolution with a chirp's conjugate, between two products with the chirp.
    const Word window = window_for(length);
    End response{};
    response.operand.last = window;
    for (End* end : {&source, &sink, &response}) {
      end->operand.factor = Factor::chirp;
      end->operand.window = window;
      end->operand.turn = Angle::of(end == &response ? -1 : 1, 2 * length);
    }
    const std::vector<Word> digits = digits_of(window, source, sink, true);
    convolve(digits, source, spectrum_of(digits, response, 1 / static_cast<double>(window)), sink);
  }

  void filter_axis(const End& source, const End& sink) {
    const Word window = window_of(transform_);
    const std::vector<Word> digits = digits_of(window, source, sink, true);
    End filter = complex_in({Buffer::filter});
    filter.strides[axis_] = transform_.point_bytes();
    convolve(digits, source, spectrum_of(digits, along_axis(filter, window), 1), sink);
  }

  // Each execution computes it again, so that a plan owns no memory and is ready at once.
  End spectrum_of(const std::vector<Word>& digits, const End& response, double scale) {
    const PerAxis counts = counts_;
    counts_.fill(1);
    End spectrum = scratch_lines(response.operand.last);
    spectrum.strides = {};
    End scaled = spectrum;
    scaled.operand.scale = scale;
    add_step(digits, digits.size() - 1, go_down(digits, response, spectrum), scaled, Order::points);
    counts_ = counts;
    return spectrum;
  }

  static End twiddled(End end, const std::vector<Word>& digits, std::size_t digit) {
    end.operand.factor = Factor::twiddle;
    end.operand.turn = Angle::of(1, product(digits, digit, digits.size()));
    return end;
  }

  static Word product(const std::vector<Word>& digits, std::size_t first, std::size_t end) {
    return std::reduce(&digits[first], digits.data() + end, Word{1}, std::multiplies{});
  }

  // Transforms all digits but the lowest. Returns where the data then is.
  End go_down(const std::vector<Word>& digits, End source, const End& between) {
    for (std::size_t digit = 0; digit + 1 < digits.size(); ++digit, source = between)
      add_step(digits, digit, source, twiddled(between, digits, digit), Order::points);
    return source;
  }

  void convolve(const std::vector<Word>& digits, const End& source, const End& filter, End sink) {
    sink.operand.conjugates = true;
    const End between = digits.size() > 1 ? scratch_lines(product(digits, 0, digits.size())) : sink;
    add_step(digits, digits.size() - 1, go_down(digits, source, between), between, Order::points, true, &filter);
    for (std::size_t digit = digits.size() - 1; digit-- > 0;)
      add_step(digits, digit, twiddled(between, digits, digit), digit == 0 ? sink : between, Order::points);
  }

  // `order` is the sink's.
  void add_step(const std::vector<Word>& digits, std::size_t digit, const End& source, const End& sink, Order order,
                bool transforms = true, const End* filter = nullptr) {
    StepLaunch launch{.step = {}, .size = {}, .source = source.binding, .sink = sink.binding, .filter = {}};
    Step& step = launch.step;
    step.length = static_cast<int>(digits[digit]);
    step.filters = filter != nullptr;
    if (step.filters) launch.filter = filter->binding;

    std::vector<LineAxis> lines(axes_.size() + digits.size());
    const std::array ends{&source, &sink, filter};
    const std::array operands{&step.source, &step.sink, &step.filter};
    for (int which = 0; which < (step.filters ? 3 : 2); ++which) {
      Operand& operand = *operands[which] = ends[which]->operand;
      for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
        lines[axis].count = axis == axis_ ? 1 : counts_[axis];
        lines[axis].strides[which] = ends[which]->strides[axis];
      }
      const bool sorted = order == Order::bins && which == 1;
      for (std::size_t other = 0; other < digits.size(); ++other) {
        const Word weight = sorted ? product(digits, 0, other) : product(digits, other, digits.size()) / digits[other];
        if (other == digit) operand.weight = weight, operand.point_stride = weight * operand.stride;
        LineAxis& line = lines[axes_.size() + other];
        line.count = other == digit ? 1 : digits[other];
        line.strides[which] = weight * operand.stride;
        // A twiddle counts only the digits that are still to be transformed.
        line.weights[which] = operand.factor == Factor::twiddle && other < digit ? 0 : weight;
      }
      const Word reach = operand.map == Map::direct ? operand.last : operand.period + (operand.map == Map::untangled);
      const Word reached = ceil_div(reach, operand.weight);
      // A line has one more bin than points where it is untangled on its way out.
      operand.points =
          static_cast<int>(operand.map == Map::untangled && which == 1 ? reached : std::min(digits[digit], reached));
      const bool ragged = digits.size() > 1 && reach < product(digits, 0, digits.size());
      operand.needs = (ragged ? need::range : 0) | (operand.map != Map::direct ? need::map : 0) |
                      (operand.factor != Factor::none ? need::factor : 0) |
                      (operand.walls.length > 0 ? need::walls : 0);
    }
    set_lines(step, std::move(lines));
    launch.size = tiler_.tile(step, transforms);
    launch.blocks = ceil_div<Word>(step.lines, step.width.value);
    if (launch.blocks >= Word{1} << 31)
      throw Failure(ONETRIP_UNSUPPORTED, "the transform is too large: a launch has at most 2^31 tiles");
    launches_.push_back(launch);
  }

  // A tile takes the lines that are nearest in the source, unless its points are nearer still.
  static void set_lines(Step& step, std::vector<LineAxis> lines) {
    std::erase_if(lines, [](const LineAxis& line) { return line.count == 1; });
    const std::array operands{&step.source, &step.sink, &step.filter};
    const auto distance = [](Word stride) { return static_cast<std::uint64_t>(std::abs(stride)) - 1; };
    const auto is_nearer = [&](const LineAxis& line, int which) {
      return distance(line.strides[which]) < distance(operands[which]->point_stride);
    };
    const int leader = std::ranges::any_of(lines, [&](const LineAxis& line) { return is_nearer(line, 0); }) ? 0 : 1;
    std::ranges::sort(lines, {}, [&](const LineAxis& line) { return distance(line.strides[leader]); });
    for (const LineAxis& line : lines) {
      const int inner = step.line_axes - 1;
      bool continues = inner >= 0;
      for (int which = 0; which < 3; ++which) {
        Operand& operand = *operands[which];
        if (inner < 0) operand.across = is_nearer(line, which);
        continues = continues && line.strides[which] == operand.line_strides[inner] * step.line_counts[inner] &&
                    line.weights[which] == operand.line_weights[inner] * step.line_counts[inner];
        operand.line_strides[inner + 1] = line.strides[which];
        operand.line_weights[inner + 1] = line.weights[which];
      }
      step.lines *= line.count;
      if (continues) {
        step.line_counts[inner] *= line.count;
      } else {
        step.line_counts[step.line_axes++] = line.count;
      }
    }
  }

  const Transform& transform_;
  Tiler tiler_;
  Word& workspace_bytes_;
  Word used_ = 0;
  std::vector<Axis> axes_;
  PerAxis counts_{};      // of the elements that exist so far
  std::size_t axis_ = 0;  // in hand
  std::vector<StepLaunch> launches_;
};

}  // namespace

Word window_of(const Transform& transform) {
  return is_rough(transform.length()) ? window_for(transform.length()) : transform.length();
}

Steps steps_of(const Transform& transform, const Card& card) {
  Steps steps;
  steps.divide(transform, std::min(transform.workspace_allowance(), most_workspace_bytes),
               [&](const Transform& part, Word& bytes) { return StepPlanner(part, card, bytes).plan(); });
  return steps;
}

Step bound(const StepLaunch& launch, const Execution& execution, int point_bytes) {
  Step step = launch.step;
  const auto bind = [&](Operand& operand, const Binding& binding) {
    if (binding.place) operand.address = execution.address(*binding.place);
    if (binding.takes_sign) operand.sign = execution.sign;
    if (binding.takes_scale) operand.scale *= execution.scale;
    const Word offsets = std::reduce(operand.line_strides, operand.line_strides + step.line_axes,
                                     reinterpret_cast<Word>(operand.address) | operand.stride, std::bit_or{});
    const bool whole = operand.element == element::native && 2 * operand.gap == point_bytes &&
                       operand.last_imaginary == operand.last && offsets % point_bytes == 0;
    if (!whole) operand.needs |= need::parts;
  };
  bind(step.source, launch.source);
  bind(step.sink, launch.sink);
  bind(step.filter, launch.filter);
  return step;
}

std::string describe(const Steps& steps) {
  std::string text;
  for (const StepLaunch& launch : steps.shares.front().launches) {
    if (!text.empty()) text += " + ";
    const Step& step = launch.step;
    if (step.filters) text += '*';
    for (int i = 0; i < step.stage_count; ++i) text += text_of(i > 0 ? "." : "", step.stages[i].radix);
    text += text_of(step.stage_count == 0 ? "1x" : "x", step.width.value, '/', launch.size.threads);
  }
  return text;
}

}  // namespace onetrip::general
