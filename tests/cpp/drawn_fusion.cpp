// Random fusions, and their right results from the words of onetrip.h, one element at a time.
#include <complex>
#include <map>
#include <numeric>

#include "drawn_transform.hpp"
#include "onetrip/api/validate.hpp"

namespace onetrip {

class FusionDrawer {
 public:
  FusionDrawer(DrawnTransform& drawn, Word most_points, bool sums)
      : drawn_(drawn), description_(drawn.description), sums_(sums) {
    drawn.draw_description(sums ? most_points / 40 : most_points);
    if (sums) description_.batch_axes[description_.batch_rank++].length = draw(20, 70);
    transforms_ = std::array{0, 1, 1, 1, 2, 2, 2, 2}.at(draw(0, 7));
    if (transforms_ == 0) description_.kind = ONETRIP_C2C;
    if (transforms_ == 2 && description_.kind == ONETRIP_C2R) description_.kind = ONETRIP_R2C;
    description_.precision = static_cast<onetrip_precision>(description_.precision % 2);
    description_.flags = 0;
    counts_.fill(1);
    for (int i = 0; i < description_.rank; ++i)
      counts_[i] = (description_.axes[i] = {description_.axes[i].length, 0, 0}).length;
    for (int i = 0; i < description_.batch_rank; ++i)
      counts_[first_batch + i] = (description_.batch_axes[i] = {description_.batch_axes[i].length, 0, 0}).length;
    lengths_ = counts_;
    drawn.sign_ = draw(0, 1) == 0 ? -1 : 1;
    drawn.scale_ = 1.5 / std::sqrt(static_cast<double>(points()));
    drawn.scalars_ = {0.75, 1 / std::sqrt(static_cast<double>(points()))};
    drawn.tolerance_ = description_.precision == ONETRIP_F64 ? 1e-14 : 2e-6;
    drawn.before.resize(256, -1);
  }

  void draw_all() {
    if (description_.kind == ONETRIP_C2R) halve();
    const bool keeps_reals = description_.kind == ONETRIP_C2C && draw(0, 2) == 0;
    int value = load(description_.kind == ONETRIP_R2C || keeps_reals || draw(0, 3) == 0, true);
    for (int done = 0; done < transforms_; ++done) {
      value = work_on(value, done > 0, done == 0 && (description_.kind == ONETRIP_R2C || keeps_reals));
      value = transform(value, done);
      if (done + 1 < transforms_) value = add(ONETRIP_MULTIPLY, value, scalar(1));
    }
    if (keeps_reals) value = add(ONETRIP_REAL_PART, value, value);
    store(work_on(value, true, false));
    drawn_.job = validated(drawn_.described());
    for (const auto& [byte, own] : stored_) drawn_.expected_.push_back(own);
  }

 private:
  using Number = std::complex<double>;

  struct Values {
    std::vector<Number> at;  // each point
    bool real;
  };

  Word draw(Word least, Word most) { return drawn_.draw(least, most); }
  [[nodiscard]] Word points() const { return lengths_[0] * lengths_[1] * lengths_[2]; }
  [[nodiscard]] int last() const { return description_.rank - 1; }
  void halve() { counts_[last()] = lengths_[last()] / 2 + 1; }

  // With the batch outermost.
  template <class Visit>
  static void for_each_point(const PerAxis& counts, const Visit& visit) {
    const Word all = std::reduce(counts.begin(), counts.end(), Word{1}, std::multiplies{});
    for (Word number = 0; number < all; ++number) {
      PerAxis at{};
      Word rest = number;
      for (int axis = all_axes + first_batch; axis-- > first_batch; rest /= counts[axis % all_axes])
        at[axis % all_axes] = rest % counts[axis % all_axes];
      visit(number, at);
    }
  }

  static Word value_of(const onetrip_form& form, const PerAxis& at) {
    return std::inner_product(at.begin(), at.begin() + first_batch, form.steps, form.start) +
           std::inner_product(at.begin() + first_batch, at.end(), form.batch_steps, Word{0});
  }

  static Word& step_of(onetrip_form& form, int axis) {
    return axis < first_batch ? form.steps[axis] : form.batch_steps[axis - first_batch];
  }

  static std::optional<Word> offset_in(const onetrip_array& array, const PerAxis& at) {
    Word offset = value_of(array.offset, at);
    for (const onetrip_index& index : std::span(array.indices).first(array.index_count)) {
      Word i = value_of(index.position, at);
      const Word period = index.period > 0 ? index.period : index.length;
      if (index.boundary == ONETRIP_NEAREST) i = std::clamp<Word>(i, 0, period - 1);
      if (index.boundary == ONETRIP_WRAP) i = (i + period) % period;
      if (index.boundary == ONETRIP_REFLECT) i = i < 0 ? -i : i >= period ? 2 * period - 2 - i : i;
      if (index.boundary == ONETRIP_SYMMETRIC) i = i < 0 ? -1 - i : i >= period ? 2 * period - 1 - i : i;
      if (i < 0 || i >= index.length) return std::nullopt;
      offset += i * index.stride;
    }
    return offset;
  }

  onetrip_index draw_index(int axis, int other, bool stores) {
    onetrip_index index{{}, static_cast<onetrip_boundary>(stores ? ONETRIP_WRAP * draw(0, 1) : draw(0, 4)), 0, 0, 0};
    const Word weight = step_of(index.position, axis) = draw(0, 4) == 0 ? -1 : 1;
    Word reach = counts_[axis];
    // Frames of a signal.
    if (!stores && other != axis && draw(0, 2) == 0)
      reach += (counts_[other] - 1) * (step_of(index.position, other) = draw(1, 3));
    index.length = index.boundary == ONETRIP_ZERO ? draw(1, reach + 1) : stores ? reach : draw(reach / 2 + 1, reach);
    index.position.start =
        (weight < 0 ? counts_[axis] - 1 : 0) - draw(0, index.boundary == ONETRIP_ZERO ? reach - 1 : index.length - 1);
    if (index.boundary == ONETRIP_WRAP && draw(0, 2) == 0)
      index.period = std::exchange(index.length, draw(1, index.length));
    return index;
  }

  // Returns its number.
  int draw_array(bool real, bool stores, bool whole, bool sums) {
    const auto native = static_cast<onetrip_element>(description_.precision);
    onetrip_array array{
        draw(0, 5) > 0 || stores ? native : static_cast<onetrip_element>(draw(0, real ? 7 : 3)), !real, {}, 0, {}};
    std::vector<int> inner_first{2, 1, 0, 6, 5, 4, 3};
    if (draw(0, 2) == 0) std::shuffle(inner_first.begin(), inner_first.end(), drawn_.random_);
    const bool mapped = draw(0, 2) == 0 && accesses_ < 12;
    Word extent = 1;
    for (const int axis : inner_first) {
      if (counts_[axis] == 1 || (stores ? sums && axis >= first_batch && draw(0, 3) > 0 : !whole && draw(0, 1) == 0))
        continue;
      if (mapped && array.index_count < 2 && draw(0, 1) == 0) {
        onetrip_index& index = array.indices[array.index_count++] =
            draw_index(axis, static_cast<int>(draw(0, all_axes - 1)), stores);
        index.stride = std::exchange(extent, extent * index.length);
      } else {
        step_of(array.offset, axis) = std::exchange(extent, extent * counts_[axis] + draw(0, 5) / 5);
      }
    }
    accesses_ += 1 + array.index_count;
    array.offset.start = draw(0, 1);
    const Access access{0, array.element, real};
    std::vector<char>& memory = drawn_.before;
    drawn_.starts_.push_back(round_up(std::ssize(memory), 256) + access.bytes());
    memory.resize(drawn_.starts_.back() + (extent + 1) * access.bytes() + 256, -1);
    for (Word i = 0; !stores && i <= extent; ++i) fill(access, &memory[drawn_.starts_.back() + i * access.bytes()]);
    drawn_.arrays_.push_back(array);
    return static_cast<int>(drawn_.arrays_.size()) - 1;
  }

  void fill(const Access& access, char* to) {
    const Word whole = draw(access.element == ONETRIP_UINT8 ? 0 : -2, 2);
    if (access.element >= ONETRIP_UINT8) return static_cast<void>(std::memcpy(to, &whole, access.bytes()));
    std::uniform_real_distribution<double> noise(-1.5, 1.5);
    Operation operation{};
    operation.element = access.element;
    operation.real = access.real;
    store_converted(operation, false, to, Complex<double>{noise(drawn_.random_), noise(drawn_.random_)});
  }

  template <class At>
  int push(const onetrip_operation& operation, bool real, const At& value_at) {
    Values values{{}, real};
    for_each_point(counts_, [&](Word number, const PerAxis& at) { values.at.push_back(value_at(number, at)); });
    drawn_.operations_.push_back(operation);
    values_.push_back(std::move(values));
    return static_cast<int>(values_.size()) - 1;
  }

  int scalar(int number) {
    return push({ONETRIP_SCALAR, {}, number, 0}, true, [&](Word, const PerAxis&) { return drawn_.scalars_[number]; });
  }

  int load(bool real, bool whole) {
    const int number = draw_array(real, false, whole, false);
    const onetrip_array& array = drawn_.arrays_[number];
    const Access access{number, array.element, real};
    return push({ONETRIP_LOAD, {}, number, 0}, real, [&](Word, const PerAxis& at) {
      const std::optional<Word> offset = offset_in(array, at);
      const auto own = offset ? element_at(access, &drawn_.before[drawn_.starts_[number] + *offset * access.bytes()])
                              : Complex<double>{};
      return Number(own.re, own.im);
    });
  }

  // A phase that turns along two axes.
  int ramp() {
    onetrip_array array{ONETRIP_OFFSET, 0, {draw(-3, 3), {}, {}}, 0, {}};
    for (int i = 0; i < 2; ++i) step_of(array.offset, static_cast<int>(draw(0, all_axes - 1))) = draw(-2, 2);
    drawn_.starts_.push_back(0);
    drawn_.arrays_.push_back(array);
    ++accesses_;
    const int place = push({ONETRIP_LOAD, {}, static_cast<int>(drawn_.arrays_.size()) - 1, 0}, true,
                           [&](Word, const PerAxis& at) { return static_cast<double>(value_of(array.offset, at)); });
    return add(ONETRIP_ROTATION, place, place);
  }

  int add(onetrip_opcode code, int a, int b) {
    const bool real = code == ONETRIP_MAGNITUDE || code == ONETRIP_REAL_PART ||
                      (code != ONETRIP_ROTATION && values_[a].real && values_[b].real);
    return push({code, {a, b}, 0, 0}, real, [&](Word number, const PerAxis&) -> Number {
      const Number x = values_[a].at[number];
      const Number y = values_[b].at[number];
      switch (code) {
        case ONETRIP_ADD: return x + y;
        case ONETRIP_MULTIPLY: return x * y;
        case ONETRIP_CONJUGATE: return std::conj(x);
        case ONETRIP_REAL_PART: return x.real();
        case ONETRIP_ROTATION: return std::polar(1.0, x.real());
        default: return std::abs(x);
      }
    });
  }

  int work_on(int value, bool may_store, bool stays_real) {
    for (Word left = draw(0, 3); left > 0 && accesses_ < 15; --left) {
      switch (draw(0, 6)) {
        case 0: value = add(draw(0, 1) == 0 ? ONETRIP_CONJUGATE : ONETRIP_MAGNITUDE, value, value); break;
        case 1: value = add(ONETRIP_ADD, value, scalar(0)); break;
        case 2: value = stays_real ? value : add(ONETRIP_MULTIPLY, value, ramp()); break;
        case 3:
          if (may_store) store(value);
          break;
        default:
          value = add(draw(0, 2) == 0 ? ONETRIP_ADD : ONETRIP_MULTIPLY, value,
                      load(stays_real || draw(0, 1) == 0, draw(0, 2) == 0));
      }
    }
    return value;
  }

  void store(int value) {
    const bool sums = sums_ || draw(0, 3) == 0;
    const bool real = values_[value].real && draw(0, 5) > 0;
    const int number = draw_array(real, true, true, sums);
    const Access access{number, drawn_.arrays_[number].element, real};
    push({sums ? ONETRIP_STORE_SUM : ONETRIP_STORE, {value}, number, 0}, real, [&](Word point, const PerAxis& at) {
      const Number own = values_[value].at[point];
      if (const std::optional<Word> offset = offset_in(drawn_.arrays_[number], at)) {
        const Word byte = drawn_.starts_[number] + *offset * access.bytes();
        Complex<double>& sum = stored_.try_emplace(byte, access, byte, Complex<double>{}).first->second.value;
        sum = sum + Complex<double>{own.real(), own.imag()};
      }
      return own;
    });
  }

  // NumPy's C2R of any spectrum is the real part of the transform of its lower half, weighted.
  int transform(int value, int done) {
    const bool to_reals = description_.kind == (done == 0 ? ONETRIP_C2R : ONETRIP_R2C);
    const Word width = lengths_[last()];
    const auto in_whole = [&](Word number) { return number / counts_[last()] * width + number % counts_[last()]; };
    std::vector<Complex<double>> whole(values_[value].at.size() / counts_[last()] * width);
    for_each_point(counts_, [&](Word number, const PerAxis& at) {
      const Number own = values_[value].at[number] * (to_reals && at[last()] > 0 && 2 * at[last()] < width ? 2.0 : 1.0);
      whole[in_whole(number)] = {own.real(), own.imag()};
    });
    fftw_in_place(whole, {lengths_.begin(), lengths_.begin() + description_.rank},
                  (drawn_.sign_ > 0) == (done == 0) ? -1 : 1);
    counts_ = lengths_;
    if (description_.kind == ONETRIP_R2C && done == 0) halve();
    return push({ONETRIP_TRANSFORM, {value}, 0, 0}, to_reals, [&](Word number, const PerAxis&) {
      const Complex<double> own = whole[in_whole(number)];
      return Number(own.re, to_reals ? 0 : own.im) * (done + 1 == transforms_ ? drawn_.scale_ : 1);
    });
  }

  DrawnTransform& drawn_;
  onetrip_transform& description_;
  bool sums_;  // over many signals
  int transforms_ = 0;
  int accesses_ = 0;
  PerAxis lengths_{};
  PerAxis counts_{};  // of the points or bins in hand
  std::vector<Values> values_;
  std::map<Word, DrawnTransform::Expected> stored_;
};

DrawnTransform DrawnTransform::fusion(unsigned seed, Word most_points) {
  DrawnTransform drawn(seed);
  FusionDrawer(drawn, most_points, seed % 5 == 0).draw_all();
  return drawn;
}

}  // namespace onetrip
