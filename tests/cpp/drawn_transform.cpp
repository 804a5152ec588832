#include "drawn_transform.hpp"

#include <fftw3.h>

#include <numeric>

#include "onetrip/api/validate.hpp"
#include "onetrip/failure.hpp"
#include "onetrip/kernels/memory.hpp"
#include "onetrip/planner/cards.hpp"
#include "onetrip/planner/factors.hpp"
#include "onetrip/planner/outlines.hpp"
#include "onetrip/planner/search.hpp"

namespace onetrip {
namespace {

using Value = Complex<double>;

std::vector<onetrip_axis*> all_axes(onetrip_transform& description) {
  std::vector<onetrip_axis*> axes;
  axes.reserve(description.batch_rank + description.rank);
  for (int i = 0; i < description.batch_rank; ++i) axes.push_back(&description.batch_axes[i]);
  for (int i = 0; i < description.rank; ++i) axes.push_back(&description.axes[i]);
  return axes;
}

Operand operand_of(const Transform& transform, bool output) {
  Operand operand{};
  operand.real = output ? transform.real_output() : transform.real_input();
  operand.element = transform.element();
  return operand;
}

Value read_value(const Transform& transform, bool output, const char* from) {
  const Operand operand = operand_of(transform, output);
  return transform.precision == Precision::f64 ? load_element<double>(operand, from)
                                               : complex_cast<double>(load_element<float>(operand, from));
}

}  // namespace

void fftw_in_place(std::vector<Value>& values, std::vector<int> lengths, int sign) {
  const int points = std::reduce(lengths.begin(), lengths.end(), 1, std::multiplies{});
  auto* data = reinterpret_cast<fftw_complex*>(values.data());
  fftw_plan plan =
      fftw_plan_many_dft(static_cast<int>(lengths.size()), lengths.data(), static_cast<int>(values.size()) / points,
                         data, nullptr, 1, points, data, nullptr, 1, points, sign, FFTW_ESTIMATE);
  fftw_execute(plan);
  fftw_destroy_plan(plan);
}

onetrip_transform dense(onetrip_kind kind, const std::vector<Word>& shape, Word batch, onetrip_precision precision) {
  onetrip_transform description{kind, precision, 0, static_cast<int>(shape.size()), {}, 1, {}};
  onetrip_axis next{batch, 1, 1};
  for (int axis = description.rank - 1; axis >= 0; --axis) {
    description.axes[axis] = {shape[axis], next.input_stride, next.output_stride};
    const Word bins = axis + 1 == description.rank ? shape[axis] / 2 + 1 : shape[axis];
    next.input_stride *= kind == ONETRIP_C2R ? bins : shape[axis];
    next.output_stride *= kind == ONETRIP_R2C ? bins : shape[axis];
  }
  description.batch_axes[0] = next;
  return description;
}

Card toy_card(unsigned seed) {
  Card card = card_named("h100");
  card.sm_count = 2;
  card.l2_bytes = seed % 2 == 0 ? 64 << 10 : 1 << 20;
  card.shared_bytes_per_block = std::array{4 << 10, 16 << 10, 48 << 10}.at(seed % 3);
  return card;
}

Route planned_route(const Transform& transform, const Card& card) {
  return route_of(transform, best_recipes(transform, card, 1).at(0), card, Finish::padded).value_or(Route{});
}

DrawnTransform::DrawnTransform(unsigned seed, Word most_points) : random_(seed) {
  draw_description(most_points);
  const bool convolves = description.kind == ONETRIP_C2C && description.rank == 1 && draw(0, 1) == 0;
  const bool skips = (description.flags & ONETRIP_IN_PLACE) == 0 && draw(0, 1) == 0;
  make_data(!convolves ? -1 : skips ? draw(0, description.axes[0].length - 1) : 0);
}

DrawnTransform::DrawnTransform(const onetrip_transform& given, Word skipped, unsigned seed)
    : description(given), random_(seed) {
  make_data(skipped);
}

DrawnTransform DrawnTransform::padded_or_filtering(unsigned seed, Word most_points) {
  DrawnTransform drawn(seed);
  onetrip_transform& description = drawn.description;
  const bool filters = seed % 2 == 1;
  do {
    drawn.draw_description(most_points, filters);
  } while (description.flags != 0 && description.kind != ONETRIP_C2C);
  for (int i = 0; i < description.rank; ++i) {
    const bool halved = description.kind == ONETRIP_C2R && i + 1 == description.rank;
    const Word whole = halved ? description.axes[i].length / 2 + 1 : description.axes[i].length;
    const bool unpadded = (filters && description.flags != 0) || drawn.draw(0, 3) == 0;
    drawn.input_lengths.at(i) = unpadded ? whole : drawn.draw(1, whole);
  }
  if (filters) drawn.draw_filtering();
  onetrip_description whole = describing(description);
  whole.filtering = filters ? &drawn.filtering : nullptr;
  whole.input_lengths = filters ? nullptr : drawn.input_lengths.data();
  drawn.transform = validated(whole);
  drawn.make_data();
  return drawn;
}

void DrawnTransform::draw_filtering() {
  const Word length = description.axes[0].length;
  const bool whole = description.flags != 0 || draw(0, 3) == 0;
  filtering.input_length = input_lengths[0];
  filtering.skipped = whole ? 0 : draw(0, length - 1);
  filtering.output_length = whole ? length : draw(1, length - filtering.skipped);
  description.kind = static_cast<onetrip_kind>(draw(0, 1));
  Word extent = length + draw(0, 1);
  for (int i = description.batch_rank; i-- > 0;) {
    filtering.spectrum_strides[i] = extent * std::array{0, 1, 1, -1}.at(draw(0, 3));
    if (filtering.spectrum_strides[i] != 0) extent *= description.batch_axes[i].length;
  }
}

void DrawnTransform::multiply_by_spectra(std::vector<Value>& values) {
  const Word width = transform.length();
  const auto [low, high] = spectra_span_of(transform);
  const Operand operand{};
  const bool doubles = transform.precision == Precision::f64;
  for (Word byte = spectra_at_ + low; byte < spectra_at_ + high; byte += transform.point_bytes()) {
    const Value bin{static_cast<double>(draw(-99, 99)) / 64, static_cast<double>(draw(-99, 99)) / 64};
    doubles ? store_element(operand, &before[byte], bin)
            : store_element(operand, &before[byte], complex_cast<float>(bin));
  }
  for (Word index = 0; index < std::ssize(values); ++index) {
    const Word bin = index % width;
    const bool mirrored = transform.real() && 2 * bin > width;
    Word offset = mirrored ? width - bin : bin;
    Word rest = index / width;
    for (int i = description.batch_rank; i-- > 0; rest /= description.batch_axes[i].length)
      offset += rest % description.batch_axes[i].length * filtering.spectrum_strides[i];
    const char* from = &before[spectra_at_ + offset * transform.point_bytes()];
    const Value entry =
        doubles ? load_element<double>(operand, from) : complex_cast<double>(load_element<float>(operand, from));
    values[index] = values[index] * (mirrored ? conjugate(entry) : entry);
  }
}

void DrawnTransform::draw_description(Word most_points, bool filters) {
  // Both sides of a filtering lie as those of a C2C do.
  description.kind = filters ? ONETRIP_C2C : static_cast<onetrip_kind>(draw(0, 2));
  description.precision = static_cast<onetrip_precision>(draw(0, 4) == 0 ? draw(2, 3) : draw(0, 1));
  description.flags = draw(0, 2) == 0 ? ONETRIP_IN_PLACE : 0;
  description.rank = filters ? 1 : static_cast<int>(draw(1, 3));
  description.batch_rank = static_cast<int>(draw(0, 2));
  std::vector<onetrip_axis*> axes = all_axes(description);
  std::shuffle(axes.begin(), axes.end(), random_);
  for (onetrip_axis* axis : axes) {
    const double share =
        static_cast<double>(draw(axis == axes.back() ? 60 : 0, 100)) / (axis == axes.back() ? 100 : 130);
    axis->length = std::max<Word>(1, std::lround(std::pow(most_points, share)));
    const Word largest_prime = std::array{2, 7, 13, 31, 1 << 30, 1 << 30}.at(draw(0, filters ? 3 : 5));
    while (axis->length > 1 && prime_factors(axis->length).back() > largest_prime) --axis->length;
    most_points = std::max<Word>(most_points / axis->length, 1);
  }
  draw_strides(false);
  draw_strides(true);
}

// Dense, or a view that is permuted, padded, thinned or reversed. The input's may also repeat or overlap.
void DrawnTransform::draw_strides(bool output) {
  const bool in_place = (description.flags & ONETRIP_IN_PLACE) != 0;
  const bool real = description.kind != ONETRIP_C2C;
  if (in_place && !output) return;
  const bool plain = draw(0, 1) == 0;
  std::vector<onetrip_axis*> axes = all_axes(description);
  onetrip_axis* last = axes.back();
  std::ranges::reverse(axes);
  const bool keeps_rows = in_place && real;
  if (!plain) std::shuffle(axes.begin() + (keeps_rows ? 1 : 0), axes.end(), random_);
  Word extent = plain || keeps_rows ? 1 : draw(1, 2);
  for (onetrip_axis* axis : axes) {
    Word stride = !plain && !(keeps_rows && axis == last) && draw(0, 7) == 0 ? -extent : extent;
    if (!plain && !output && draw(0, 5) == 0) stride = draw(0, extent);
    const bool halved = real && axis == last && (in_place || output == (description.kind == ONETRIP_R2C));
    extent = extent * (halved ? axis->length / 2 + 1 : axis->length) + (plain ? 0 : draw(0, 2));
    (output ? axis->output_stride : axis->input_stride) = stride;
    if (in_place) axis->input_stride = stride;
    if (keeps_rows && axis != last) (description.kind == ONETRIP_R2C ? axis->input_stride : axis->output_stride) *= 2;
  }
}

void DrawnTransform::make_data(Word skipped) {
  transform = validated(skipped < 0 ? describing(description) : describing_convolution(description, skipped));
  for (int i = 0; i < description.rank; ++i) input_lengths.at(i) = description.axes[i].length;
  make_data();
}

void DrawnTransform::make_data() {
  const bool convolves = transform.convolves();
  const auto noise = [&] { return std::uniform_real_distribution<double>(-1, 1)(random_); };
  sign_ = !convolves && draw(0, 1) == 0 ? -1 : 1;
  scale_ = (1.5 + noise()) / std::sqrt(transform.length());
  if (transform.takes_spectra) scale_ /= std::sqrt(transform.length());
  taps.resize(convolves && !transform.takes_spectra ? draw(1, transform.length()) : 0);
  for (Value& tap : taps) tap = {noise(), noise()};

  // Each side has no more than its element's alignment.
  constexpr Word guard = 256;
  const auto [input_low, input_high] = span_of(transform, false);
  const auto [output_low, output_high] = span_of(transform, true);
  input_at_ = (guard - std::min(input_low, output_low)) / guard * guard + guard +
              (transform.in_place ? transform.stored_bytes() : transform.input_element_bytes());
  output_at_ = transform.in_place ? input_at_
                                  : (input_at_ + input_high - output_low) / guard * guard + 2 * guard +
                                        transform.output_element_bytes();
  const auto [spectra_low, spectra_high] = spectra_span_of(transform);
  spectra_at_ = (std::max(output_at_ + output_high, input_at_ + input_high) - spectra_low) / guard * guard + 2 * guard +
                transform.point_bytes();
  before.assign(spectra_at_ + spectra_high + guard, -1);

  // Calls `visit(index, byte, column)` for each element of a side. The index is in the dense array of full spectra.
  const std::vector<onetrip_axis*> axes = all_axes(description);
  const Word width = axes.back()->length;
  const Word points = transform.length() * transform.batch();
  const auto for_each_element = [&](bool output, const auto& visit) {
    for (Word index = 0; index < points; ++index) {
      const Word column = index % width;
      if (column >= transform.extent(transform.axes.back(), output) && transform.real()) continue;
      if (output && (column < transform.skipped || column >= width - transform.dropped)) continue;
      bool padding = false;
      for (Word axis = description.rank, rest = index; axis-- > 0; rest /= description.axes[axis].length)
        padding |= rest % description.axes[axis].length >= input_lengths.at(axis);
      if (!output && padding) continue;
      Word offset = output ? -transform.skipped * axes.back()->output_stride : 0;
      Word rest = index;
      for (auto axis = axes.rbegin(); axis != axes.rend(); rest /= (*axis++)->length)
        offset += rest % (*axis)->length * (output ? (*axis)->output_stride : (*axis)->input_stride);
      visit(index,
            output ? output_at_ + offset * transform.output_element_bytes()
                   : input_at_ + offset * transform.input_element_bytes(),
            column);
    }
  };
  for_each_element(false, [&](Word, Word byte, Word) {
    const Value value{noise(), noise()};
    if (transform.precision == Precision::f64) return store_element(operand_of(transform, false), &before[byte], value);
    store_element(operand_of(transform, false), &before[byte], complex_cast<float>(value));
  });

  // NumPy's C2R of any spectrum is the real part of this one's transform.
  std::vector<Value> values(points);
  for_each_element(false, [&](Word index, Word byte, Word column) {
    values[index] = (transform.course == Course::backward && column > 0 && 2 * column < width ? 2.0 : 1.0) *
                    read_value(transform, false, &before[byte]);
  });
  std::vector<int> lengths(description.rank);
  for (int i = 0; i < description.rank; ++i) lengths[i] = static_cast<int>(description.axes[i].length);
  fftw_in_place(values, lengths, sign_ > 0 ? FFTW_FORWARD : FFTW_BACKWARD);
  if (!taps.empty()) {
    std::vector<Value> spectrum = taps;
    spectrum.resize(width);
    fftw_in_place(spectrum, lengths, FFTW_FORWARD);
    for (Word index = 0; index < points; ++index)
      values[index] = 1.0 / static_cast<double>(width) * (values[index] * spectrum[index % width]);
    fftw_in_place(values, lengths, FFTW_BACKWARD);
  }
  if (transform.takes_spectra) {
    multiply_by_spectra(values);
    fftw_in_place(values, lengths, FFTW_BACKWARD);
  }
  for_each_element(true, [&](Word index, Word byte, Word) {
    expected_.emplace_back(byte, scale_ * Value{values[index].re, transform.real_output() ? 0 : values[index].im});
  });
}

Route DrawnTransform::draw_route(const Card& card) {
  const auto one_of = [&](const std::vector<Recipe>& recipes) {
    return recipes.at(draw(0, static_cast<Word>(recipes.size()) - 1));
  };
  const std::vector<Recipe> outlines = outlines_for(transform, card);
  for (int attempt = 0; attempt < 200; ++attempt) {
    Recipe recipe = one_of(joinings_of(one_of(outlines)));
    for (PassRecipe& pass : recipe.passes) {
      pass.tile_points = static_cast<int>(draw(16, card.shared_bytes_per_block / 16));
      pass.run_bytes = 4 << draw(0, 5);
    }
    for (Word changes = draw(0, 8); changes > 0; --changes) recipe = one_of(neighbours_of(transform, recipe));
    recipe.lag_percent = static_cast<int>(draw(0, 1) * 100);
    if (draw(0, 3) == 0) recipe.most_workspace_bytes = transform.bins() * 3;
    if (auto route = route_of(transform, recipe, card, Finish::padded)) return *route;
  }
  return planned_route(transform, card);
}

std::pair<DrawnTransform, Route> DrawnTransform::row_in_cluster(unsigned seed) {
  const Card card = card_named("h100");
  for (unsigned attempt = seed * 1000;; ++attempt) {
    DrawnTransform drawn = of_any_kind(attempt, 6000);
    if (drawn.transform.rank() > 1 || drawn.transform.length() < 100) continue;
    for (Recipe recipe : outlines_for(drawn.transform, card)) {
      PassRecipe& pass = recipe.passes.front();
      pass.cluster = static_cast<int>(drawn.draw(2, max_cluster_blocks));
      pass.sends_late = seed % 2 == 0;
      pass.run_bytes = 4 << drawn.draw(0, 5);
      pass.largest_radix = static_cast<int>(drawn.draw(4, 25));
      pass.points_per_thread = static_cast<int>(drawn.draw(4, 32));
      if (recipe.pass_count > 1 || (pass.role == Role::transforms) != pass.sends_late) continue;
      auto route = route_of(drawn.transform, recipe, card, Finish::padded);
      if (route && route->shares.front().launches.front().cluster_blocks > 1) return {std::move(drawn), *route};
    }
  }
}

double DrawnTransform::relative_error(const std::vector<char>& memory) const {
  std::vector<char> rest = memory;
  double error = 0;
  double energy = 0;
  for (const auto& [byte, value] : expected_) {
    error += squared_modulus(read_value(transform, true, &memory[byte]) - value);
    energy += squared_modulus(value);
    std::copy_n(&before[byte], transform.output_element_bytes(), &rest[byte]);
  }
  // In place, a C2R may leave anything in what was its input.
  if (rest != before && !(transform.in_place && transform.course == Course::backward))
    throw std::logic_error("memory outside the output changed");
  // A few points can cancel to nearly nothing.
  const double usual = scale_ * scale_ * std::pow(transform.length(), transform.takes_spectra ? 2 : 1);
  return std::sqrt(error / (energy + usual));
}

double DrawnTransform::tolerance() const { return std::array{6e-7, 2e-15, 5e-4, 4e-3}.at(description.precision); }

Execution DrawnTransform::execution(char* memory, void* workspace) const {
  return {memory + input_at_,
          memory + output_at_,
          workspace,
          sign_,
          scale_,
          transform.takes_spectra ? memory + spectra_at_ : nullptr};
}

std::string DrawnTransform::name() const {
  std::string text = text_of("kind ", description.kind, transform.convolves() ? " convolved" : "", ", precision ",
                             description.precision, transform.in_place ? ", in place" : "");
  for (const auto* axes : {&transform.axes, &transform.batches}) {
    text += axes == &transform.axes ? ", axes" : ", batches";
    for (const Axis& axis : *axes)
      text += text_of(' ', axis.length, '-', axis.padding, ':', axis.input_stride, ':', axis.output_stride);
  }
  return text;
}

}  // namespace onetrip
