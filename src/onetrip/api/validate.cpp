#include "onetrip/api/validate.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "onetrip/planner/backwards.hpp"
#include "onetrip/planner/factors.hpp"

namespace onetrip {
namespace {

// Calls `visit(count, stride)` for each axis of one side.
template <class Visit>
void for_each_extent(const Transform& transform, bool output, const Visit& visit) {
  for (const auto* axes : {&transform.axes, &transform.batches}) {
    for (const Axis& axis : *axes) {
      const bool last = &axis == &transform.axes.back();
      const Word lacking = !output ? axis.padding : last ? transform.skipped + transform.dropped : 0;
      visit(transform.extent(axis, output) - lacking, output ? axis.output_stride : axis.input_stride);
    }
  }
}

// In floating point, since it guards the arithmetic in integers.
void require_within_limits(const Transform& transform) {
  for (const bool output : {false, true}) {
    double points = 1;
    double span = 1;
    for_each_extent(transform, output, [&](Word count, Word stride) {
      points *= static_cast<double>(count);
      span += static_cast<double>(count - 1) * std::abs(static_cast<double>(stride));
    });
    // Kernels work out the addresses of points that they then pass over.
    for (const Axis& axis : transform.axes) {
      span += static_cast<double>(output ? transform.skipped + transform.dropped : axis.padding) *
              std::abs(static_cast<double>(output ? axis.output_stride : axis.input_stride));
    }
    require(std::max(points, span) * transform.point_bytes() <= largest_span_bytes, "the ", output ? "output" : "input",
            " is past the limit of 2^48 bytes");
  }
  double spectra = 0;
  for (const Axis& axis : transform.batches)
    spectra += static_cast<double>(axis.length - 1) * std::abs(static_cast<double>(axis.spectrum_stride));
  require(spectra * transform.point_bytes() <= largest_span_bytes, "the spectra are past the limit of 2^48 bytes");
  for (const Axis& axis : transform.axes) {
    if (axis.length > longest_axis)
      throw Failure(ONETRIP_UNSUPPORTED, "the length ", axis.length, " is past the limit of 2^36");
    if (axis.length > largest_prime_part && prime_factors(axis.length).back() > 31)
      throw Failure(ONETRIP_UNSUPPORTED, "the length ", axis.length,
                    " has a prime factor above 31, and the limit for those is 2^31");
  }
}

// Each axis must step past all that the finer ones span, as in every array that was cut from a dense one. Two axes may
// also interleave where their strides never meet, as cuFFT allows.
void require_separate_outputs(const Transform& transform) {
  std::vector<std::pair<Word, Word>> extents;
  for_each_extent(transform, true, [&](Word count, Word stride) {
    if (count > 1) extents.emplace_back(std::abs(stride), count);
  });
  std::ranges::sort(extents);
  if (extents.size() == 2 && extents[0].first > 0) {
    const Word common = std::gcd(extents[0].first, extents[1].first);
    if (extents[0].first / common >= extents[1].second || extents[1].first / common >= extents[0].second) return;
  }
  Word span = 1;
  for (const auto& [stride, count] : extents) {
    require(stride >= span, "the output overlaps itself: an axis of ", count, " elements has a stride of ", stride,
            ", and needs at least ", span);
    span += stride * (count - 1);
  }
}

void require_same_places(const Transform& transform) {
  require(transform.skipped + transform.dropped == 0, "a convolution that skips points cannot be in place");
  require(!transform.padded() || (!transform.real() && !transform.convolves()),
          "in place, only a C2C transform can pad its input");
  for (const auto* axes : {&transform.axes, &transform.batches}) {
    for (const Axis& axis : *axes) {
      if (axis.kind == Kind::real && !transform.convolves()) {
        require(axis.length == 1 || (axis.input_stride == 1 && axis.output_stride == 1),
                "a real transform in place needs strides of 1 along its last axis");
      } else {
        require(axis.input_stride * transform.input_element_bytes() ==
                    axis.output_stride * transform.output_element_bytes(),
                "in place, both sides need the same strides in bytes, but an axis of length ", axis.length, " has ",
                axis.input_stride, " and ", axis.output_stride, " elements");
      }
    }
  }
  // The spectrum is the larger side, and passes may write there.
  if (transform.course == Course::backward) require_separate_outputs(turned_round(transform));
}

void simplify(Transform& transform) {
  const auto outermost_first = [](const Axis& a, const Axis& b) {
    return std::abs(a.output_stride) > std::abs(b.output_stride);
  };
  const Axis last = transform.axes.back();
  std::erase_if(transform.axes, [](const Axis& axis) { return axis.length == 1 || axis.kind == Kind::real; });
  std::ranges::stable_sort(transform.axes, outermost_first);
  // The strides of a single element mean nothing, and may be anything.
  if (last.kind == Kind::real || transform.axes.empty())
    transform.axes.push_back(last.length == 1 ? Axis{.kind = last.kind} : last);

  std::erase_if(transform.batches, [](const Axis& axis) { return axis.length == 1; });
  std::ranges::stable_sort(transform.batches, outermost_first);
}

void merge_batches(std::vector<Axis>& batches) {
  for (std::size_t inner = batches.size(); inner-- > 1;) {
    Axis& outer = batches[inner - 1];
    const Axis own = batches[inner];
    if (outer.input_stride != own.input_stride * own.length || outer.output_stride != own.output_stride * own.length ||
        outer.spectrum_stride != own.spectrum_stride * own.length)
      continue;
    outer = {outer.length * own.length, own.input_stride, own.output_stride, 0, own.spectrum_stride};
    batches.erase(batches.begin() + static_cast<int>(inner));
  }
}

Transform as_described(const onetrip_transform& given) {
  require(number_in(given.kind) >= 0 && number_in(given.kind) <= ONETRIP_C2R, "the kind ", number_in(given.kind),
          " is unknown");
  require(number_in(given.precision) >= 0 && number_in(given.precision) <= ONETRIP_BF16, "the precision ",
          number_in(given.precision), " is unknown");
  require(given.flags < 2 * ONETRIP_GENERAL, "the flags ", given.flags, " are unknown");
  require(std::popcount(given.flags & (ONETRIP_MEASURE | ONETRIP_AT_ONCE | ONETRIP_GENERAL)) <= 1,
          "the flags ONETRIP_MEASURE, ONETRIP_AT_ONCE and ONETRIP_GENERAL exclude each other");
  require(given.rank >= 1 && given.rank <= ONETRIP_MAX_RANK, "the rank is ", given.rank, ", and must be from 1 to ",
          ONETRIP_MAX_RANK);
  require(given.batch_rank >= 0 && given.batch_rank <= ONETRIP_MAX_BATCH_RANK, "the batch's rank is ", given.batch_rank,
          ", and must be from 0 to ", ONETRIP_MAX_BATCH_RANK);

  const auto axes_of = [](const onetrip_axis* axes, int count, const char* name) {
    std::vector<Axis> all;
    for (int i = 0; i < count; ++i) {
      require(axes[i].length >= 1, name, '[', i, "] has the length ", axes[i].length, ", and needs at least 1");
      all.push_back({axes[i].length, axes[i].input_stride, axes[i].output_stride});
    }
    return all;
  };
  Transform transform{.course = given.kind == ONETRIP_C2R ? Course::backward : Course::forward,
                      .precision = static_cast<Precision>(given.precision),
                      .axes = axes_of(given.axes, given.rank, "axes"),
                      .batches = axes_of(given.batch_axes, given.batch_rank, "batch_axes"),
                      .in_place = (given.flags & ONETRIP_IN_PLACE) != 0};
  if (given.kind != ONETRIP_C2C) transform.axes.back().kind = Kind::real;
  return transform;
}

void make_convolution(Transform& transform, Word skipped) {
  const Word length = transform.axes.front().length;
  require(skipped >= 0 && skipped < length, "it skips ", skipped, " points of ", length);
  transform.course = Course::convolution;
  transform.skipped = skipped;
}

void pad(Transform& transform, int number, Word input_length) {
  Axis& axis = transform.axes[number];
  const Word whole = transform.extent(axis, false);
  require(input_length >= 1 && input_length <= whole, "an input has ", input_length,
          whole < axis.length ? " bins" : " points", ", and its axis takes from 1 to ", whole);
  axis.padding = whole - input_length;
}

void add_taps(Transform& transform, const onetrip_description& description) {
  if (transform.real() || transform.rank() != 1)
    throw Failure(ONETRIP_UNSUPPORTED, "a convolution takes a C2C transform of rank 1");
  make_convolution(transform, description.skipped);
  require(description.tap_count >= 1 && description.tap_count <= transform.length(), "there are ",
          description.tap_count, " taps, and a signal takes from 1 to ", transform.length());
}

void add_filtering(Transform& transform, const onetrip_filtering& filtering) {
  if (transform.course == Course::backward || transform.rank() != 1)
    throw Failure(ONETRIP_UNSUPPORTED, "a filtering takes a C2C or R2C transform of rank 1");
  transform.takes_spectra = true;
  make_convolution(transform, filtering.skipped);
  pad(transform, 0, filtering.input_length);
  const Word left = transform.length() - transform.skipped;
  require(filtering.output_length >= 1 && filtering.output_length <= left, "the output has ", filtering.output_length,
          " points, and takes from 1 to ", left);
  transform.dropped = left - filtering.output_length;
  for (std::size_t i = 0; i < transform.batches.size(); ++i)
    transform.batches[i].spectrum_stride = filtering.spectrum_strides[i];
}

}  // namespace

onetrip_description describing(const onetrip_transform& transform) {
  return {sizeof(onetrip_description), transform, nullptr, nullptr, 0, 0, nullptr};
}

onetrip_description describing_convolution(const onetrip_transform& transform, Word skipped) {
  static constexpr double one[2]{1, 0};
  return {sizeof(onetrip_description), transform, nullptr, one, 1, skipped, nullptr};
}

Transform validated(const onetrip_description& description) {
  require(description.size == sizeof description, "the description's size is ", description.size,
          ", and must be sizeof(onetrip_description)");
  require(description.filtering == nullptr || (description.taps == nullptr && description.input_lengths == nullptr),
          "a filtering takes neither taps nor the input's lengths");
  require(description.taps != nullptr || (description.tap_count == 0 && description.skipped == 0), "the taps are null");
  Transform transform = as_described(description.transform);
  for (int i = 0; description.input_lengths != nullptr && i < transform.rank(); ++i)
    pad(transform, i, description.input_lengths[i]);
  if (description.taps != nullptr) add_taps(transform, description);
  if (description.filtering != nullptr) add_filtering(transform, *description.filtering);
  require_within_limits(transform);
  simplify(transform);
  merge_batches(transform.batches);
  require_separate_outputs(transform);
  if (transform.in_place) require_same_places(transform);
  if (transform.takes_spectra && transform.length() > 1 && prime_factors(transform.length()).back() > 31) {
    throw Failure(ONETRIP_UNSUPPORTED, "the length ", transform.length(),
                  " has a prime factor above 31, which a filtering cannot take");
  }
  return transform;
}

std::pair<Word, Word> spectra_span_of(const Transform& transform) {
  if (!transform.takes_spectra) return {0, 0};
  std::pair<Word, Word> span{0, transform.bins() / transform.batch() * transform.point_bytes()};
  for (const Axis& axis : transform.batches)
    (axis.spectrum_stride < 0 ? span.first : span.second) +=
        (axis.length - 1) * axis.spectrum_stride * transform.point_bytes();
  return span;
}

std::pair<Word, Word> span_of(const Transform& transform, bool output) {
  const Word bytes = output ? transform.output_element_bytes() : transform.input_element_bytes();
  std::pair<Word, Word> span{0, bytes};
  for_each_extent(transform, output, [&](Word count, Word stride) {
    (stride < 0 ? span.first : span.second) += (count - 1) * stride * bytes;
  });
  return span;
}

void validate(const Transform& transform, const Execution& execution, std::size_t workspace_bytes, Word needed_bytes) {
  const auto address = [](const void* pointer) { return reinterpret_cast<std::intptr_t>(pointer); };
  const auto require_aligned = [&](const void* pointer, Word bytes, const char* name) {
    require(pointer != nullptr, "the ", name, " is null");
    require(address(pointer) % bytes == 0, "the ", name, " at ", pointer, " is not aligned to ", bytes, " bytes");
  };
  require_aligned(execution.input, transform.input_element_bytes(), "input");
  require_aligned(execution.output, transform.output_element_bytes(), "output");
  require(!transform.in_place || execution.input == execution.output,
          "the plan is in place, but the output is not the input");
  require(transform.in_place || execution.input != execution.output,
          "the output is the input, but the plan lacks ONETRIP_IN_PLACE");

  const auto bytes_of = [&](bool output) {
    const auto [low, high] = span_of(transform, output);
    const Word start = address(output ? execution.output : execution.input);
    return std::pair(start + low, start + high);
  };
  const auto apart = [](std::pair<Word, Word> a, std::pair<Word, Word> b) {
    return a.second <= b.first || b.second <= a.first;
  };
  require(transform.in_place || apart(bytes_of(false), bytes_of(true)), "the input and the output overlap");
  const auto [spectra_low, spectra_high] = spectra_span_of(transform);
  const std::pair spectra(address(execution.spectra) + spectra_low, address(execution.spectra) + spectra_high);
  if (transform.takes_spectra) {
    require_aligned(execution.spectra, transform.point_bytes(), "first spectrum");
    require(apart(spectra, bytes_of(true)), "the spectra and the output overlap");
  }
  if (needed_bytes == 0) return;
  require(workspace_bytes >= static_cast<std::size_t>(needed_bytes), "the workspace has ", workspace_bytes,
          " bytes, and the plan needs ", needed_bytes);
  require_aligned(execution.workspace, 16, "workspace");
  const std::pair workspace(address(execution.workspace), address(execution.workspace) + needed_bytes);
  require(apart(workspace, bytes_of(false)) && apart(workspace, bytes_of(true)) && apart(workspace, spectra),
          "the workspace overlaps the data");
}

}  // namespace onetrip
