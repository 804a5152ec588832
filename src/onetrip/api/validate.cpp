#include "onetrip/api/validate.hpp"

#include <bit>
#include <cmath>
#include <utility>

#include "onetrip/api/bases.hpp"
#include "onetrip/api/operations.hpp"
#include "onetrip/general/wall_maps.hpp"
#include "onetrip/planner/factors.hpp"

namespace onetrip {
namespace {

// The arrays of every job but a fusion.
enum : std::uint8_t { input, output, spectra };

// In floating point, since it guards the arithmetic in integers.
double reach_of(const Form& form, const PerAxis& counts) {
  double reach = std::abs(static_cast<double>(form.start)) + 1;
  for (int axis = 0; axis < all_axes; ++axis)
    reach += static_cast<double>(counts[axis] - 1) * std::abs(static_cast<double>(form.steps[axis]));
  return reach;
}

void require_within_limits(const Transform& transform) {
  double bytes = transform.point_bytes();
  for (const Word count : counts_of(transform, part::between)) bytes *= static_cast<double>(count);
  require(bytes <= largest_span_bytes, "the data is past the limit of 2^48 bytes");
  for (const Axis& own : transform.axes) {
    const Axis axis = own.has_walls() ? wall_maps_of(own, false).periodic : own;
    if (axis.length > longest_axis)
      throw Failure(ONETRIP_UNSUPPORTED, "the length ", axis.length, " is past the limit of 2^36");
    if (axis.length > largest_prime_part && transform.course != Course::pointwise &&
        prime_factors(axis.length).back() > 31)
      throw Failure(ONETRIP_UNSUPPORTED, "the length ", axis.length,
                    " has a prime factor above 31, and the limit for those is 2^31");
  }
}

// An index that stays inside becomes a part of the offset.
void settle_indices(Access& access, const PerAxis& counts, const std::string& name) {
  // The strides of a single element mean nothing, and may be anything.
  for (int axis = 0; axis < all_axes; ++axis) {
    if (counts[axis] > 1) continue;
    access.offset.steps[axis] = 0;
    for (Index& index : access.indices) index.position.steps[axis] = 0;
  }
  // Kernels work out the addresses of points that they then pass over.
  double reach = reach_of(access.offset, counts);
  for (const Index& index : access.indices) {
    reach += std::max(reach_of(index.position, counts), static_cast<double>(index.period)) *
             std::max(1.0, std::abs(static_cast<double>(index.stride)));
  }
  require(reach * static_cast<double>(access.bytes()) <= largest_span_bytes, name, " is past the limit of 2^48 bytes");
  std::erase_if(access.indices, [&](const Index& index) {
    const auto [low, high] = range_of(index.position, counts);
    const Word margin = index.period - (index.boundary == ONETRIP_REFLECT ? 1 : 0);
    require(index.boundary <= ONETRIP_NEAREST || (low >= -margin && high < index.period + margin), "an index of ", name,
            " runs from ", low, " to ", high, ", which is too far outside its ", index.period, " elements");
    if (low < 0 || high >= index.length) return false;
    access.offset.start += index.stride * index.position.start;
    for (int axis = 0; axis < all_axes; ++axis) access.offset.steps[axis] += index.stride * index.position.steps[axis];
    return true;
  });
}

// The likeliest cause of a real transform's wrong strides.
std::string which_axis_is_halved(const Transform& transform) {
  const Axis& last = transform.axes.back();
  if (last.kind != Kind::real || transform.convolves()) return "";
  return text_of(". The last axis is the halved one (in Fortran, the first): its ", last.length, " points have ",
                 last.length / 2 + 1, " bins");
}

void settle_access(Job& job, Node& node, PerAxis counts) {
  Access& access = node.access;
  const std::string name = job.name_of(access.array);
  settle_indices(access, counts, name);
  if (access.element == ONETRIP_OFFSET) return;
  Job::Use& use = job.arrays[access.array];
  require(use.alignment == 0 || !(use.stores || node.stores()), name, " is stored to, and has another use too");
  const auto [low, high] = access.span(counts);
  use = {access.bytes(), use.alignment == 0 ? low : std::min(low, use.low),
         use.alignment == 0 ? high : std::max(high, use.high), node.stores()};
  const PerAxis all = counts;
  for (int axis = first_batch; node.code == ONETRIP_STORE_SUM && axis < all_axes; ++axis) {
    if (!access.moves_along(axis)) counts[axis] = 1;
  }
  if (node.stores() && counts == all) node.code = ONETRIP_STORE;
  // In place, a C2R's passes may write to its spectrum, which is the larger side.
  if (!node.stores() && !(job.transform.in_place && job.transform.course == Course::backward)) return;
  if (const auto cause = access.overlap(counts))
    require(false, name, " overlaps itself: ", *cause, which_axis_is_halved(job.transform));
}

void require_same_places(const Job& job) {
  const Transform& transform = job.transform;
  require(job.expressions[part::after].back().access.indices.empty(),
          "a convolution that skips points cannot be in place");
  require(job.expressions[part::before].front().access.indices.empty() || (!transform.real() && !transform.convolves()),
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
                axis.input_stride, " and ", axis.output_stride, " elements", which_axis_is_halved(transform));
      }
    }
  }
}

Transform as_described(const onetrip_transform& given) {
  require(number_in(given.kind) >= 0 && number_in(given.kind) <= ONETRIP_R2R, "the kind ", number_in(given.kind),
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
  if (given.kind == ONETRIP_R2C || given.kind == ONETRIP_C2R) transform.axes.back().kind = Kind::real;
  return transform;
}

Access side_of(const Transform& transform, int array) {
  Access access{array, static_cast<onetrip_element>(transform.precision),
                array == input ? transform.real_input() : transform.real_output()};
  const auto stride = array == input ? &Axis::input_stride : &Axis::output_stride;
  std::ranges::transform(transform.axes, access.offset.steps.begin(), stride);
  std::ranges::transform(transform.batches, access.offset.steps.begin() + first_batch, stride);
  return access;
}

// The array has only so many elements along that axis, from the point `first` on.
void cut(Access& access, int axis, Word first, Word length) {
  Index& index = access.indices.emplace_back(
      Index{{-first}, ONETRIP_ZERO, length, std::exchange(access.offset.steps[axis], 0), length});
  index.position.steps[axis] = 1;
}

// What a filtering does to each bin.
Expression times_spectra(const Transform& transform, const onetrip_filtering& filtering) {
  Access access{spectra, transform.precision == Precision::f64 ? ONETRIP_FLOAT64 : ONETRIP_FLOAT32, false, {0, {1}}};
  std::copy_n(filtering.spectrum_strides, transform.batches.size(), access.offset.steps.begin() + first_batch);
  return {{given}, loading(access).front(), {ONETRIP_MULTIPLY, false, {0, 1}}, {ONETRIP_TRANSFORM, false, {2}}};
}

// Every description but a fusion's.
void add_short_form(Job& job, const onetrip_description& description) {
  Transform& transform = job.transform;
  const onetrip_filtering* filtering = description.filtering;
  const Word length = transform.axes.front().length;
  if (description.taps != nullptr) {
    if (transform.real() || transform.rank() != 1)
      throw Failure(ONETRIP_UNSUPPORTED, "a convolution takes a C2C transform of rank 1");
    require(description.tap_count >= 1 && description.tap_count <= length, "there are ", description.tap_count,
            " taps, and a signal takes from 1 to ", length);
    // A Complex needs more alignment than the caller's doubles have.
    for (Word i = 0; i < description.tap_count; ++i)
      job.taps.push_back({description.taps[2 * i], description.taps[2 * i + 1]});
  }
  if (filtering != nullptr) {
    if (transform.course == Course::backward || transform.rank() != 1)
      throw Failure(ONETRIP_UNSUPPORTED, "a filtering takes a C2C or R2C transform of rank 1");
    job.entry = Entry::filtering;
    job.expressions[part::between] = times_spectra(transform, *filtering);
  }
  if (description.taps != nullptr || filtering != nullptr) transform.course = Course::convolution;

  Access source = side_of(transform, input);
  const int64_t* input_lengths = filtering != nullptr ? &filtering->input_length : description.input_lengths;
  for (int axis = 0; input_lengths != nullptr && axis < transform.rank(); ++axis) {
    const Word whole = transform.extent(transform.axes[axis], false);
    require(input_lengths[axis] >= 1 && input_lengths[axis] <= whole, "an input has ", input_lengths[axis],
            whole < transform.axes[axis].length ? " bins" : " points", ", and its axis takes from 1 to ", whole);
    cut(source, axis, 0, input_lengths[axis]);
  }
  Access sink = side_of(transform, output);
  if (transform.convolves()) {
    const Word skipped = filtering != nullptr ? filtering->skipped : description.skipped;
    require(skipped >= 0 && skipped < length, "it skips ", skipped, " points of ", length);
    const Word kept = filtering != nullptr ? filtering->output_length : length - skipped;
    require(kept >= 1 && kept <= length - skipped, "the output has ", kept, " points, and takes from 1 to ",
            length - skipped);
    cut(sink, 0, skipped, kept);
  }
  job.expressions[part::before] = loading(source);
  job.expressions[part::after] = storing(sink);
  job.arrays.resize(filtering != nullptr ? 3 : 2);
}

}  // namespace

onetrip_description describing(const onetrip_transform& transform) {
  return {sizeof(onetrip_description), transform, nullptr, nullptr, 0, 0, nullptr, nullptr, {}, 0};
}

onetrip_description describing_convolution(const onetrip_transform& transform, Word skipped) {
  static constexpr double one[2]{1, 0};
  return {sizeof(onetrip_description), transform, nullptr, one, 1, skipped, nullptr, nullptr, {}, 0};
}

Job validated(const onetrip_description& description) {
  require(description.size == sizeof description, "the description's size is ", description.size,
          ", and must be sizeof(onetrip_description)");
  require(description.filtering == nullptr || (description.taps == nullptr && description.input_lengths == nullptr),
          "a filtering takes neither taps nor the input's lengths");
  require(description.taps != nullptr || (description.tap_count == 0 && description.skipped == 0), "the taps are null");
  Job job{.transform = as_described(description.transform), .flags = description.transform.flags};
  add_bases(job.transform, description);
  if (description.fusion != nullptr) {
    require(description.filtering == nullptr && description.taps == nullptr && description.input_lengths == nullptr,
            "a fusion takes no filtering, no taps and no lengths of the input");
    add_fusion(job, *description.fusion);
  } else {
    add_short_form(job, description);
  }
  require_within_limits(job.transform);
  for (int part = 0; part < part::count; ++part) {
    for (Node& node : job.expressions[part]) {
      if (node.accesses()) settle_access(job, node, counts_of(job.transform, part));
    }
  }
  simplify(job);
  require_room_for_walls(job.transform);
  if (job.transform.in_place) require_same_places(job);
  return job;
}

void validate(const Job& job, const Call& call, std::size_t workspace_bytes, Word needed_bytes) {
  const auto address = [](const void* pointer) { return reinterpret_cast<Word>(pointer); };
  const auto is_aligned = [&](const void* pointer, Word bytes) {
    return pointer != nullptr && address(pointer) % bytes == 0;
  };
  const auto refuse = [](const void* pointer, Word bytes, const std::string& name) {
    require(pointer != nullptr, name, " is null");
    require(false, name, " at ", pointer, " is not aligned to ", bytes, " bytes");
  };
  require(call.arrays != nullptr, "the list of arrays is null");
  require(call.scalars != nullptr || !job.takes_scalars, "the list of scalars is null");
  const int count = static_cast<int>(job.arrays.size());
  for (int i = 0; i < count; ++i) {
    const Word alignment = job.arrays[i].alignment;
    if (alignment > 0 && !is_aligned(call.arrays[i], alignment)) refuse(call.arrays[i], alignment, job.name_of(i));
  }
  const bool in_place = job.transform.in_place;
  if (job.entry != Entry::fusion) {
    const bool same = call.arrays[input] == call.arrays[output];
    require(!in_place || same, "the plan is in place, but the output is not the input");
    require(in_place || !same, "the output is the input, but the plan lacks ONETRIP_IN_PLACE");
  }
  const auto meets = [&](int array, Word low, Word high) {
    const Job::Use& use = job.arrays[array];
    const Word start = address(call.arrays[array]);
    return use.alignment > 0 && start + use.low < high && low < start + use.high;
  };
  for (int stored = 0; stored < count; ++stored) {
    const Job::Use& use = job.arrays[stored];
    const Word start = address(call.arrays[stored]);
    for (int other = 0; use.stores && other < count; ++other) {
      if (other != stored && !(in_place && other == input) && meets(other, start + use.low, start + use.high))
        require(false, job.name_of(other), " and ", job.name_of(stored), " overlap");
    }
  }
  if (needed_bytes == 0) return;
  require(workspace_bytes >= static_cast<std::size_t>(needed_bytes), "the workspace has ", workspace_bytes,
          " bytes, and the plan needs ", needed_bytes);
  if (!is_aligned(call.workspace, 16)) refuse(call.workspace, 16, "the workspace");
  for (int i = 0; i < count; ++i)
    require(!meets(i, address(call.workspace), address(call.workspace) + needed_bytes),
            "the workspace overlaps the data");
}

}  // namespace onetrip
