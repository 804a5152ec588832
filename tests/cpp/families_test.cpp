// Random shapes, batches and layouts of every kind of transform on the device's library, and the other families.
#include <random>

#include "core/axes.hpp"
#include "core/case_list.hpp"
#include "device_fixture.hpp"
#include "direct_dft.hpp"
#include "random_problem.hpp"
#include "verify/verify.hpp"
#include "workloads/workload.hpp"

namespace cufft_bench {
namespace {

Problem draw_problem(std::mt19937& generator) {
  const auto below = [&](int limit) { return static_cast<int>(generator() % limit); };
  const int rank = 1 + below(3);
  Problem problem;
  problem.shape = rank == 1   ? Shape(2 + below(40))
                  : rank == 2 ? Shape(2 + below(7), 2 + below(7))
                              : Shape(2 + below(3), 2 + below(3), 2 + below(4));
  problem.batch = 1 + below(4);
  problem.precision = Precision::f64;
  problem.kind = static_cast<Kind>(below(3));
  problem.direction = static_cast<Direction>(problem.kind == Kind::c2c ? below(2) : problem.kind == Kind::c2r ? 1 : 0);
  problem.layout.form = static_cast<Layout::Form>(below(4));
  if (problem.layout.form == Layout::Form::strided) {
    problem.layout.stride = 1 + below(3);
    problem.layout.distance = problem.layout.stride * problem.length() + below(5);
  }
  problem.placement = static_cast<Placement>(problem.half_spectrum() && problem.input().stride != 1 ? 0 : below(2));
  return problem;
}

// A point of the whole shape, found by the documented rules and not by Array's arithmetic.
Exact point_of(const Problem& problem, const std::vector<double>& buffer, bool real, std::int64_t signal, Position at) {
  const bool half = problem.half_spectrum() && (!real || problem.in_place());
  const std::int64_t width = half ? problem.shape.width() / 2 + 1 : problem.shape.width();
  const bool mirrored = !real && at[2] >= width;
  for (int axis = 0; mirrored && axis < 3; ++axis)
    at[axis] = (problem.shape.axes[axis] - at[axis]) % problem.shape.axes[axis];

  using enum Layout::Form;
  const std::int64_t per_512_bytes = real && !half ? 64 : 32;
  const std::int64_t pitch =
      problem.layout.form == pitched ? (width + per_512_bytes - 1) / per_512_bytes * per_512_bytes : width;
  const std::int64_t stride = problem.layout.form == interleaved ? problem.batch
                              : problem.layout.form == strided   ? problem.layout.stride
                                                                 : 1;
  const std::int64_t distance = problem.layout.form == interleaved ? 1
                                : problem.layout.form == strided   ? problem.layout.distance
                                                                   : problem.shape.rows() * pitch;
  const std::int64_t row = signal * distance + (at[0] * problem.shape.height() + at[1]) * pitch * stride;
  if (real) return buffer.at((half ? 2 : 1) * row + at[2] * stride);
  const std::int64_t first = 2 * (row + at[2] * stride);
  return {buffer.at(first), mirrored ? -buffer.at(first + 1) : buffer.at(first + 1)};
}

class Families : public OnEachDevice {
 protected:
  static Backend library() {
    return find_backend(all_backends(), GetParam(), GetParam() == DeviceKind::cpu ? "fftw" : "cufft");
  }
};
INSTANTIATE_TEST_SUITE_P(, Families, testing::Values(DeviceKind::cpu, DeviceKind::cuda), device_name);

TEST_P(Families, RandomProblemsAgreeWithTheDirectDftAndPassTheirChecks) {
  std::mt19937 generator(11);
  for (int trial = 0; trial < (GetParam() == DeviceKind::cpu ? 150 : 30); ++trial) {
    const Problem problem = draw_problem(generator);
    SCOPED_TRACE(case_name(problem, "library"));
    Buffers buffers(*device, problem, 1);
    buffers.restore();
    const auto input = download<double>(buffers.input(0), problem.input().span_bytes() / sizeof(double));
    const auto plan = plan_case(library(), problem);
    plan->execute(buffers.input(0), buffers.output(0), device->stream());
    const auto output = download<double>(buffers.output(0), problem.output().span_bytes() / sizeof(double));

    for (std::int64_t point = 0; point < problem.points(); ++point) {
      const std::int64_t signal = point / problem.length();
      const Position bin = problem.shape.position(point % problem.length());
      const Exact expected = direct_dft_at(problem.shape, bin, problem.inverse(), [&](const Position& at) {
        return point_of(problem, input, problem.kind == Kind::r2c, signal, at);
      });
      ASSERT_LT(std::abs(point_of(problem, output, problem.kind == Kind::c2r, signal, bin) - expected), 1e-13);
    }
    EXPECT_NO_THROW(verify(*device, problem, reference_output(problem), buffers.output(0)));
  }
}

// The same as point_of(), for the axes that the other tests of core/axes.hpp pin down.
Exact point_along_axes(const Problem& problem, const std::vector<double>& buffer, std::int64_t Axis::* stride,
                       std::int64_t signal, Position at) {
  const bool real = (stride == &Axis::input_stride ? problem.input() : problem.output()).real;
  const Shape shape = problem.signal_shape();
  const bool mirrored = problem.half_spectrum() && !real && at[2] > shape.width() / 2;
  if (mirrored) at = shape.mirrored(at);
  std::int64_t offset = 0;
  int place = 3 - shape.rank;
  for (const Axis& axis : transformed_axes(problem)) offset += at.at(place++) * axis.*stride;
  for (const Axis& axis : batch_axes(problem)) {
    offset += signal % axis.length * axis.*stride;
    signal /= axis.length;
  }
  if (real) return buffer.at(offset);
  return {buffer.at(2 * offset), (mirrored ? -1 : 1) * buffer.at(2 * offset + 1)};
}

TEST_P(Families, AnyStridesAgreeWithTheDirectDftAndPassTheirChecks) {
  std::mt19937 generator(12);
  int checked = 0;
  for (int trial = 0; trial < (GetParam() == DeviceKind::cpu ? 200 : 100); ++trial) {
    const Problem problem = random_problem(generator, [&] { return 2 + generator() % 3; });
    const bool strided_frames = problem.input_overlaps() && problem.may_overwrite_input();
    if (!is_offered(library(), problem) || (GetParam() == DeviceKind::cuda && strided_frames)) continue;
    SCOPED_TRACE(problem_name(problem));
    Buffers buffers(*device, problem, 1);
    buffers.restore();
    const auto input = download<double>(buffers.input(0), problem.input().span_bytes() / sizeof(double));
    const auto plan = plan_case(library(), problem);
    plan->execute(buffers.input(0), buffers.output(0), device->stream());
    const auto output = download<double>(buffers.output(0), problem.output().span_bytes() / sizeof(double));

    const Shape shape = problem.signal_shape();
    long double errors = 0;
    for (std::int64_t point = 0; point < problem.points(); ++point) {
      const std::int64_t signal = point / shape.points();
      const Position bin = shape.position(point % shape.points());
      const Exact expected = direct_dft_at(shape, bin, problem.inverse(), [&](const Position& at) {
        return point_along_axes(problem, input, &Axis::input_stride, signal, at);
      });
      errors += std::abs(point_along_axes(problem, output, &Axis::output_stride, signal, bin) - expected);
    }
    EXPECT_LT(errors / problem.points(), 1e-14);
    EXPECT_NO_THROW(verify(*device, problem, reference_output(problem), buffers.output(0)));
    ++checked;
  }
  EXPECT_GT(checked, 50);
}

TEST_P(Families, AnInputThatIsOverwrittenIsRestoredInEveryTimingMode) {
  for (const Timing timing : {Timing::device, Timing::graph, Timing::stream}) {
    const Problem problem{{24, 36}, 2, Precision::f32, Direction::inverse, Placement::out_of_place, Kind::c2r};
    EXPECT_TRUE(is_ok(measure(library(), problem, {timing}))) << word(timing);
  }
}

TEST_P(Families, WorkloadsAtAwkwardSizes) {
  using enum Kind;
  for (const auto& [kind, shape] : std::vector<std::pair<Kind, Shape>>{{convolve, 1},
                                                                       {convolve, 1009},
                                                                       {convolve, 70'000},
                                                                       {spectrogram, 1},
                                                                       {spectrogram, 401},
                                                                       {filter, {1, 2}},
                                                                       {filter, {33, 50}},
                                                                       {filter, {300, 256}},
                                                                       {poisson, {3, 3}},
                                                                       {poisson, {4, 1000}},
                                                                       {poisson, {257, 300}}}) {
    for (const Precision precision : {Precision::f32, Precision::f64}) {
      const Problem problem{.shape = shape, .batch = 2, .precision = precision, .kind = kind};
      EXPECT_TRUE(is_ok(measure(library(), problem))) << case_name(problem, "library");
    }
  }
}

TEST_P(Families, EveryBackEndThatHasOnlyWorkloadsIsRight) {
  for (const Backend& backend : all_backends()) {
    if (backend.device != GetParam() || backend.families.front() != "Convolve") continue;
    for (const char* name :
         {"Convolve/512/batch:5/f32/fwd/out", "Convolve/1000/batch:3/f64/fwd/out", "Convolve/65536/batch:3/f32/fwd/out",
          "Spectrogram/512/batch:5/f32/fwd/out", "Spectrogram/400/batch:3/f64/fwd/out"}) {
      if (!is_offered(backend, parse_problem(name))) continue;
      const Measurement result = measure(backend, parse_problem(name));
      const auto declined = [&](const char* cause) { return result.reason.find(cause) != std::string::npos; };
      if (declined("needs the corrected VkFFT") || declined("this cuFFT lacks") || declined("cuFFTDx has no")) continue;
      EXPECT_TRUE(is_ok(result)) << name << '/' << backend.name;
    }
  }
}

TEST_P(Families, EveryShiftIsExact) {
  for (const Backend& backend : all_backends()) {
    if (backend.device != GetParam() || backend.families.front() != "Shift2D") continue;
    for (const Shape shape : {Shape(1, 1), Shape(64, 64), Shape(37, 129), Shape(3, 8191)}) {
      const Measurement result = measure(backend, {.shape = shape, .batch = 3, .kind = Kind::shift});
      EXPECT_TRUE(is_ok(result)) << backend.name << ' ' << to_string(shape);
      EXPECT_EQ(result.rel_error, 0);
    }
  }
}

TEST(Shift, MovesEachValueDownAndToTheRight) {
  const std::array<float, 6> input{1, 2, 3, 4, 5, 6};
  std::array<float, 6> output{};
  const Backend serial = find_backend(all_backends(), DeviceKind::cpu, "serial");
  serial.plan({.shape = {2, 3}, .kind = Kind::shift})->execute(input.data(), output.data(), nullptr);
  EXPECT_EQ(output, (std::array<float, 6>{6, 4, 5, 3, 1, 2}));
}

using Embeddings = OnGpu;

TEST_F(Embeddings, AreGivenToTheListedCasesAlone) {
  const std::vector<Problem> listed = parse_case_list(
      "R2C/131072/batch:3/f32/fwd/out\nC2R_2D/12x15/batch:2/f64/inv/in\nC2C_3D/4x6x10/batch:1/f32/fwd/out", "the list");
  const Backend cufft = cufft_backend_embedding(listed);
  for (const Problem& problem : listed) {
    const Measurement result = measure(cufft, problem);
    EXPECT_TRUE(is_ok(result)) << problem_name(problem);
    EXPECT_EQ(result.route, "embedded");
  }
  EXPECT_EQ(measure(cufft, {64, 2}).route, "");
}

using HalfPrecision = OnGpu;

TEST_F(HalfPrecision, VerifiesAtPowersOfTwoAndNamesTheRuleElsewhere) {
  const Backend cufft = cufft_backends().front();
  for (const Kind kind : {Kind::c2c, Kind::r2c, Kind::c2r}) {
    for (const Shape shape : {Shape(1024), Shape(1 << 20), Shape(32, 64), Shape(8, 16, 32)}) {
      const Problem problem{shape,
                            3,
                            Precision::f16,
                            kind == Kind::c2r ? Direction::inverse : Direction::forward,
                            Placement::out_of_place,
                            kind};
      const Measurement result = measure(cufft, problem);
      EXPECT_TRUE(is_ok(result)) << case_name(problem, "cufft");
      EXPECT_GT(result.rel_error, 1e-4);
    }
  }
  EXPECT_EQ(measure(cufft, {1000, 1, Precision::f16}).reason, "in f16, the length must be a power of two, from 2 up");
}

TEST_F(HalfPrecision, LongRealTransformsInPlaceAreRight) {
  for (const char* name : {"R2C/16384/batch:3/f16/fwd/in", "C2R/16384/batch:3/f16/inv/in",
                           "R2C/1048576/batch:2/f16/fwd/in", "C2R/1048576/batch:2/f16/inv/in"}) {
    EXPECT_TRUE(is_ok(measure(cufft_backends().front(), parse_problem(name)))) << name;
  }
}

}  // namespace
}  // namespace cufft_bench
