#include "drawn_transform.hpp"

#include <fftw3.h>

#include <numeric>

#include "onetrip/api/validate.hpp"
#include "onetrip/failure.hpp"
#include "onetrip/planner/cards.hpp"
#include "onetrip/planner/factors.hpp"
#include "onetrip/planner/outlines.hpp"
#include "onetrip/planner/search.hpp"

namespace onetrip {
namespace {

using Value = Complex<double>;

std::vector<onetrip_axis*> axes_of(onetrip_transform& description) {
  std::vector<onetrip_axis*> axes;
  axes.reserve(description.batch_rank + description.rank);
  for (int i = 0; i < description.batch_rank; ++i) axes.push_back(&description.batch_axes[i]);
  for (int i = 0; i < description.rank; ++i) axes.push_back(&description.axes[i]);
  return axes;
}

Access side_of(const Transform& transform, bool output) {
  return {0, static_cast<onetrip_element>(transform.precision),
          output ? transform.real_output() : transform.real_input()};
}

Operation operation_on(const Access& array) {
  Operation operation{};
  operation.element = array.element;
  operation.real = array.real;
  return operation;
}

}  // namespace

Value element_at(const Access& array, const char* from) {
  return load_converted<double>(operation_on(array), false, from);
}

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
  // With few blocks at a time, each sums several tiles.
  if (seed % 5 == 0) card.threads_per_sm = 64;
  return card;
}

Route planned_route(const Transform& transform, const Card& card) {
  return route_of(transform, best_recipes(transform, card, 1).at(0), card, Finish::padded).value_or(Route{});
}

Chain planned_chain(const Job& job, const Card& card) {
  return engine_chain(job, [&](const Transform& transform) { return planned_route(transform, card); })
      .value_or(Chain{});
}

const Route& route_in(const Chain& chain) { return std::get<Route>(chain.shares.at(0).launches.at(0).kernels); }

DrawnTransform::DrawnTransform(unsigned seed, Word most_points) : random_(seed) {
  draw_description(most_points);
  const bool convolves = description.kind == ONETRIP_C2C && description.rank == 1 && draw(0, 1) == 0;
  const bool skips = (description.flags & ONETRIP_IN_PLACE) == 0 && draw(0, 1) == 0;
  if (convolves) skipped_ = skips ? draw(0, description.axes[0].length - 1) : 0;
  make_data();
}

DrawnTransform::DrawnTransform(const onetrip_transform& given, Word skipped, unsigned seed)
    : description(given), random_(seed), skipped_(skipped) {
  make_data();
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
    drawn.input_lengths_.push_back(unpadded ? whole : drawn.draw(1, whole));
  }
  if (filters) drawn.draw_filtering();
  drawn.make_data();
  return drawn;
}

DrawnTransform DrawnTransform::with_large_prime(unsigned seed) {
  DrawnTransform drawn(seed);
  onetrip_transform& description = drawn.description;
  drawn.draw_description(40);
  const Word prime = std::array{37, 47, 67, 83, 97, 167, 257, 421}.at(drawn.draw(0, 7));
  description.axes[drawn.draw(0, description.rank - 1)].length *= prime;
  if (prime < 100 && description.axes[0].length < 4 && seed % 3 == 0) description.axes[0].length *= 41;
  drawn.draw_strides(false);
  drawn.draw_strides(true);
  drawn.make_data();
  return drawn;
}

DrawnTransform DrawnTransform::with_two_large_primes(unsigned seed) {
  DrawnTransform drawn(seed);
  drawn.draw_description(8);
  Word& length = drawn.description.axes[drawn.draw(0, drawn.description.rank - 1)].length;
  for (int i = 0; i < 2; ++i) length *= std::array{37, 47, 67, 83}.at(drawn.draw(0, 3));
  drawn.draw_strides(false);
  drawn.draw_strides(true);
  drawn.make_data();
  return drawn;
}

DrawnTransform DrawnTransform::long_in_16_bits(unsigned seed) {
  DrawnTransform drawn(seed);
  onetrip_transform& description = drawn.description;
  drawn.draw_description(4);
  description.precision = seed % 3 == 0 ? ONETRIP_BF16 : ONETRIP_F16;
  for (Word points = description.kind == ONETRIP_C2C ? 2 : 1; points < 32768;) {
    const Word factor = std::array{2, 2, 2, 2, 3, 5}.at(drawn.draw(0, 5));
    description.axes[drawn.draw(0, description.rank - 1)].length *= factor;
    points *= factor;
  }
  drawn.draw_strides(false);
  drawn.draw_strides(true);
  drawn.make_data();
  return drawn;
}

void DrawnTransform::draw_filtering() {
  const Word length = description.axes[0].length;
  const bool whole = description.flags != 0 || draw(0, 3) == 0;
  onetrip_filtering& filtering = filtering_.emplace();
  filtering.input_length = input_lengths_[0];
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
  const Transform& transform = job.transform;
  const Word width = transform.length();
  const Access spectra{2, transform.precision == Precision::f64 ? ONETRIP_FLOAT64 : ONETRIP_FLOAT32};
  for (Word byte = starts_[2] + job.arrays[2].low; byte < starts_[2] + job.arrays[2].high; byte += spectra.bytes()) {
    const Value bin{static_cast<double>(draw(-99, 99)) / 64, static_cast<double>(draw(-99, 99)) / 64};
    store_converted(operation_on(spectra), false, &before[byte], bin);
  }
  for (Word index = 0; index < std::ssize(values); ++index) {
    const Word bin = index % width;
    const bool mirrored = transform.real() && 2 * bin > width;
    Word offset = mirrored ? width - bin : bin;
    Word rest = index / width;
    for (int i = description.batch_rank; i-- > 0; rest /= description.batch_axes[i].length)
      // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
      offset += rest % description.batch_axes[i].length * filtering_->spectrum_strides[i];
    const Value entry = element_at(spectra, &before[starts_[2] + offset * spectra.bytes()]);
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
  std::vector<onetrip_axis*> axes = axes_of(description);
  std::shuffle(axes.begin(), axes.end(), random_);
  for (onetrip_axis* axis : axes) {
    const double share =
        static_cast<double>(draw(axis == axes.back() ? 60 : 0, 100)) / (axis == axes.back() ? 100 : 130);
    axis->length = std::max<Word>(1, std::lround(std::pow(most_points, share)));
    const Word largest_prime = std::array{2, 7, 13, 31, 1 << 30, 1 << 30}.at(draw(0, 5));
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
  std::vector<onetrip_axis*> axes = axes_of(description);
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

onetrip_description DrawnTransform::described() const {
  onetrip_description whole = describing(description);
  if (!taps_.empty()) whole.taps = &taps_.front().re, whole.tap_count = std::ssize(taps_), whole.skipped = skipped_;
  if (!filtering_ && !input_lengths_.empty()) whole.input_lengths = input_lengths_.data();
  if (filtering_) whole.filtering = &*filtering_;
  fusion_ = {operations_.data(), static_cast<int>(operations_.size()), arrays_.data(),
             static_cast<int>(arrays_.size())};
  if (!operations_.empty()) whole.fusion = &fusion_;
  return whole;
}

void DrawnTransform::make_data() {
  const auto noise = [&] { return std::uniform_real_distribution<double>(-1, 1)(random_); };
  taps_.resize(skipped_ < 0 ? 0 : draw(1, description.axes[0].length));
  for (Value& tap : taps_) tap = {noise(), noise()};
  job = validated(described());
  const Transform& transform = job.transform;
  const auto length = static_cast<double>(transform.length());
  sign_ = !transform.convolves() && draw(0, 1) == 0 ? -1 : 1;
  scale_ = 1.5 + noise();
  // In f16, the scale chooses among routes. Its later digits are as good as another draw.
  const auto square_roots = filtering_ ? 2 : transform.half_storage() ? std::lround(scale_ * 1000) % 3 : 1;
  scale_ /= std::pow(length, 0.5 * static_cast<double>(square_roots));
  usual_energy_ = scale_ * scale_ * length * (filtering_ ? length : 1);
  const Word skipped = filtering_ ? filtering_->skipped : std::max<Word>(skipped_, 0);
  // In 16 bits, each pass rounds, and each stage of a large tile. The error of a convolution that keeps only a point or
  // two scatters widely.
  const bool may_fill_large_tile = transform.bins() >= 16384;
  tolerance_ = std::array{6e-7, 2e-15, 9e-4, may_fill_large_tile ? 6e-3 : 4e-3}.at(description.precision) *
               (skipped > 0 || filtering_ ? 2 : 1);

  // Each array has no more than its element's alignment.
  constexpr Word guard = 256;
  Word end = 0;
  for (const Job::Use& use : job.arrays) {
    const Word start = (end - std::min(use.low, job.arrays[1].low)) / guard * guard + 2 * guard;
    const bool again = transform.in_place && starts_.size() == 1;
    const Word shift = aligned_ ? 0 : transform.in_place ? transform.point_bytes() : use.alignment;
    starts_.push_back(again ? starts_[0] : start + shift);
    end = std::max(end, starts_.back() + use.high);
  }
  before.assign(end + guard, -1);

  // Calls `visit(index, byte, column)` for each element of a side. The index is in the dense array of full spectra.
  const std::vector<onetrip_axis*> axes = axes_of(description);
  const Word width = axes.back()->length;
  const Word points = transform.length() * transform.batch();
  const auto for_each_element = [&](bool output, const auto& visit) {
    for (Word index = 0; index < points; ++index) {
      const Word column = index % width;
      if (column >= transform.extent(transform.axes.back(), output) && transform.real()) continue;
      if (output && (column < skipped || (filtering_ && column >= skipped + filtering_->output_length))) continue;
      bool padding = false;
      for (Word axis = std::ssize(input_lengths_), rest = index; axis-- > 0; rest /= description.axes[axis].length)
        padding |= rest % description.axes[axis].length >= input_lengths_[axis];
      if (!output && padding) continue;
      Word offset = output ? -skipped * axes.back()->output_stride : 0;
      Word rest = index;
      for (auto axis = axes.rbegin(); axis != axes.rend(); rest /= (*axis++)->length)
        offset += rest % (*axis)->length * (output ? (*axis)->output_stride : (*axis)->input_stride);
      visit(index, starts_[output] + offset * side_of(transform, output).bytes(), column);
    }
  };
  for_each_element(false, [&](Word, Word byte, Word) {
    store_converted(operation_on(side_of(transform, false)), false, &before[byte], Value{noise(), noise()});
  });

  // NumPy's C2R of any spectrum is the real part of this one's transform.
  std::vector<Value> values(points);
  for_each_element(false, [&](Word index, Word byte, Word column) {
    values[index] = (transform.course == Course::backward && column > 0 && 2 * column < width ? 2.0 : 1.0) *
                    element_at(side_of(transform, false), &before[byte]);
  });
  std::vector<int> lengths(description.rank);
  for (int i = 0; i < description.rank; ++i) lengths[i] = static_cast<int>(description.axes[i].length);
  fftw_in_place(values, lengths, sign_ > 0 ? FFTW_FORWARD : FFTW_BACKWARD);
  if (!taps_.empty()) {
    std::vector<Value> spectrum = taps_;
    spectrum.resize(width);
    fftw_in_place(spectrum, lengths, FFTW_FORWARD);
    for (Word index = 0; index < points; ++index)
      values[index] = 1.0 / static_cast<double>(width) * (values[index] * spectrum[index % width]);
    fftw_in_place(values, lengths, FFTW_BACKWARD);
  }
  if (filtering_) {
    multiply_by_spectra(values);
    fftw_in_place(values, lengths, FFTW_BACKWARD);
  }
  for_each_element(true, [&](Word index, Word byte, Word) {
    expected_.push_back({side_of(transform, true), byte,
                         scale_ * Value{values[index].re, transform.real_output() ? 0 : values[index].im}});
  });
}

Chain DrawnTransform::draw_chain(const Card& card, const Preference& preferred) {
  return engine_chain(job, [&](const Transform& transform) { return draw_route(transform, card, preferred); })
      .value_or(Chain{});
}

Route DrawnTransform::draw_route(const Transform& transform, const Card& card, const Preference& preferred) {
  const auto one_of = [&](const std::vector<Recipe>& recipes) {
    return recipes.at(draw(0, static_cast<Word>(recipes.size()) - 1));
  };
  const std::vector<Recipe> outlines = outlines_for(transform, card);
  std::vector<Recipe> wanted = outlines;
  std::erase_if(wanted, [&](const Recipe& outline) { return !preferred || !preferred(outline, transform); });
  for (int attempt = 0; attempt < 200; ++attempt) {
    Recipe recipe = one_of(joinings_of(one_of(attempt < 100 && !wanted.empty() ? wanted : outlines)));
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

DrawnTransform DrawnTransform::of_several_axes(unsigned seed) {
  for (unsigned attempt = seed * 1000;; ++attempt) {
    DrawnTransform drawn = of_any_kind(attempt, 6000);
    const Transform transform = first_transform(drawn.job);
    const bool plain = transform.course != Course::pointwise && !transform.convolves();
    if (plain && transform.rank() > 1 && transform.length() > 600) return drawn;
  }
}

std::pair<DrawnTransform, Chain> DrawnTransform::row_in_cluster(unsigned seed) {
  const Card card = card_named("h100");
  for (unsigned attempt = seed * 1000;; ++attempt) {
    DrawnTransform drawn = of_any_kind(attempt, 6000);
    const Transform transform = first_transform(drawn.job);
    if (transform.rank() > 1 || transform.length() < 100 || transform.course != drawn.job.transform.course ||
        transform.course == Course::pointwise)
      continue;
    for (Recipe recipe : outlines_for(transform, card)) {
      PassRecipe& pass = recipe.passes.front();
      pass.cluster = static_cast<int>(drawn.draw(2, max_cluster_blocks));
      pass.sends_late = seed % 2 == 0;
      pass.run_bytes = 4 << drawn.draw(0, 5);
      pass.largest_radix = static_cast<int>(drawn.draw(4, 25));
      pass.points_per_thread = static_cast<int>(drawn.draw(4, 32));
      if (recipe.pass_count > 1 || (pass.role == Role::transforms) != pass.sends_late) continue;
      auto route = route_of(transform, recipe, card, Finish::padded);
      if (!route || route->shares.front().launches.front().cluster_blocks == 1) continue;
      Chain chain = engine_chain(drawn.job, [&](const Transform&) { return route; }).value_or(Chain{});
      return {std::move(drawn), std::move(chain)};
    }
  }
}

std::pair<DrawnTransform, Chain> DrawnTransform::staged_in_bulk(unsigned seed) {
  const bool joined = seed % 5 < 2;
  const Card card = joined ? toy_card(2) : card_named("h100");
  for (unsigned attempt = seed * 1000;; ++attempt) {
    DrawnTransform drawn(attempt);
    const std::array<std::int64_t, 2> lengths{drawn.draw(2, 40), drawn.draw(2, 12)};
    onetrip_describe_dense(std::array{ONETRIP_C2C, ONETRIP_R2C, ONETRIP_C2R}.at(seed % 3),
                           drawn.draw(0, 2) == 0 ? ONETRIP_F64 : ONETRIP_F32, drawn.draw(0, 1) * ONETRIP_IN_PLACE,
                           static_cast<int>(drawn.draw(1, 2)), lengths.data(), drawn.draw(30, 90), &drawn.description);
    drawn.aligned_ = seed % 4 != 3;
    drawn.make_data();
    const Transform transform = first_transform(drawn.job);
    std::vector<Recipe> outlines = outlines_for(transform, card);
    std::erase_if(outlines, [&](const Recipe& outline) { return outline.pass_count != (joined ? 2 : 1); });
    if (outlines.empty()) continue;
    Recipe recipe = joinings_of(outlines.at(drawn.draw(0, std::ssize(outlines) - 1))).back();
    for (int i = 0; i < recipe.pass_count; ++i) {
      recipe.passes[i].stages_source = drawn.draw(0, 3) > 0;
      recipe.passes[i].stages_sink = drawn.draw(0, 3) > 0 && recipe.folding_pass <= 0;
      recipe.passes[i].tile_points = static_cast<int>(drawn.draw(32, 1024));
    }
    auto route = route_of(transform, recipe, card, Finish::padded);
    if (!route) continue;
    // The two ends of one pass, or where joined passes meet.
    const std::vector<LaunchPass>& passes = route->shares[0].launches[0].passes;
    if (passes.front().tile.stages.back().stretch + passes.back().tile.stages.front().stretch == 0) continue;
    Chain chain = engine_chain(drawn.job, [&](const Transform&) { return route; }).value_or(Chain{});
    return {std::move(drawn), std::move(chain)};
  }
}

double DrawnTransform::relative_error(const std::vector<char>& memory) const {
  std::vector<char> rest = memory;
  double error = 0;
  double energy = 0;
  for (const auto& [array, byte, value] : expected_) {
    error += squared_modulus(element_at(array, &memory[byte]) - value);
    energy += squared_modulus(value);
    std::copy_n(&before[byte], array.bytes(), &rest[byte]);
  }
  // In place, a C2R may leave anything in what was its input.
  if (rest != before && !(job.transform.in_place && job.transform.course == Course::backward))
    throw std::logic_error("memory outside the output changed");
  // A few points can cancel to nearly nothing.
  return std::sqrt(error / (energy + usual_energy_));
}

Operands DrawnTransform::operands(char* memory, void* workspace) const {
  std::vector<void*> arrays;
  arrays.reserve(starts_.size());
  for (const Word start : starts_) arrays.push_back(memory + start);
  return {arrays, scalars_, workspace, sign_, scale_};
}

std::string DrawnTransform::name() const {
  const Transform& transform = job.transform;
  std::string text = text_of("kind ", description.kind, transform.convolves() ? " convolved" : "", ", precision ",
                             description.precision, transform.in_place ? ", in place" : "");
  for (const auto* axes : {&transform.axes, &transform.batches}) {
    text += axes == &transform.axes ? ", axes" : ", batches";
    for (const Axis& axis : *axes) text += text_of(' ', axis.length, ':', axis.input_stride, ':', axis.output_stride);
  }
  return text;
}

}  // namespace onetrip
