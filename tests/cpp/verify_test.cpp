// The checks must pass what is right and, above all, fail what is wrong.
#include "verify/verify.hpp"

#include <set>

#include "core/case_list.hpp"
#include "device_fixture.hpp"
#include "direct_dft.hpp"
#include "faulty_backends.hpp"
#include "verify/host_fft.hpp"
#include "verify/input.hpp"

namespace cufft_bench {
namespace {

std::vector<Complex<double>> input_of(const Problem& problem) {
  std::vector<Complex<double>> input(problem.points());
  for (std::int64_t index = 0; index < problem.points(); ++index) input[index] = noise_point<double>(index);
  return input;
}

TEST(Input, IsUniformNoiseInTheUnitSquare) {
  constexpr int count = 100'000;
  Complex<double> sum{};
  double energy = 0;
  for (int index = 0; index < count; ++index) {
    const auto point = complex_cast<double>(noise_point<float>(index));
    ASSERT_LE(std::max(std::abs(point.re), std::abs(point.im)), 1);
    sum = sum + point;
    energy += squared_modulus(point);
  }
  EXPECT_LT(std::sqrt(squared_modulus(sum)) / count, 0.01);
  EXPECT_NEAR(energy / count, 2.0 / 3, 0.01);
}

TEST(Input, InHalfPrecisionNeitherItNorItsTransformLeavesTheRange) {
  for (const std::int64_t length : {std::int64_t{2}, std::int64_t{1} << 32}) {
    const Input input({length, 1000, Precision::f16});
    double energy = 0;
    for (int signal = 0; signal < 1000; ++signal) energy += squared_modulus(input.at(signal, {})) / 1000;
    EXPECT_GT(std::sqrt(energy), 0x1p-14 * 32);
    EXPECT_LT(std::sqrt(energy * length), 65504 / 32);
  }
}

TEST(Reference, IsFarMorePreciseThanDoubleAtAnyKindOfSize) {
  for (const Shape shape : {Shape(1), Shape(12), Shape(1 << 17), Shape(100'003), Shape(3 * 5 * 7 * 11 * 13 * 17),
                            Shape(40'009, 2), Shape(41, 50, 37)}) {
    for (const Direction direction : {Direction::forward, Direction::inverse}) {
      const Problem problem{shape, 2, Precision::f64, direction};
      const auto input = input_of(problem);
      const Reference reference = reference_output(problem);
      const std::int64_t last = reference.indices.back();
      const Exact expected =
          direct_dft_at(shape, shape.position(last - shape.points()), problem.inverse(), [&](const Position& at) {
            const auto point = input[shape.points() + shape.index(at)];
            return Exact(point.re, point.im);
          });
      EXPECT_LT(std::abs(Exact(reference.values.back().re, reference.values.back().im) - expected),
                3e-17 * std::sqrt(shape.points()))
          << case_name(problem, "reference");
    }
  }
}

// The bins of one column share its twiddles, so a few columns' error can be twice the whole image's.
TEST(Reference, SamplesALargeImageAlongBothAxes) {
  std::set<std::int64_t> rows;
  std::set<std::int64_t> columns;
  const Reference reference = reference_output({Shape(1024, 2048), 1});
  for (const std::int64_t index : reference.indices) {
    rows.insert(index / 2048);
    columns.insert(index % 2048);
  }
  EXPECT_GE(rows.size(), 256);
  EXPECT_GE(columns.size(), 256);
}

TEST(Reference, SamplesTheFirstAndLastSignals) {
  const Reference reference = reference_output({256, 1000});
  EXPECT_EQ(reference.indices.front(), 0);
  EXPECT_EQ(reference.indices.back(), 1000 * 256 - 1);
}

TEST(Tolerance, FollowsPrecisionAndLength) {
  EXPECT_NEAR(error_tolerance({2048, 1}), 3.1e-6, 1e-7);
  EXPECT_NEAR(error_tolerance({1 << 27, 1}), 6.9e-6, 1e-7);
  EXPECT_NEAR(error_tolerance({2048, 1, Precision::f64}), 5.8e-15, 1e-16);
}

TEST(Checksum, PassesTheDirectDftOfEveryShortLength) {
  for (std::int64_t length = 1; length <= 70; ++length) {
    for (const Direction direction : {Direction::forward, Direction::inverse}) {
      const Problem problem{length, 1, Precision::f64, direction};
      const auto input = input_of(problem);
      std::vector<Complex<double>> output;
      for (std::int64_t bin = 0; bin < length; ++bin) {
        const Exact value = direct_bin(input.data(), length, problem.inverse() ? -bin : bin);
        output.push_back({static_cast<double>(value.real()), static_cast<double>(value.imag())});
      }
      EXPECT_EQ(transform_truth().find_bad_signal(problem, output.data(), 2e-15, {}), std::nullopt) << length;
      output.back().re += 1e-12;
      EXPECT_EQ(transform_truth().find_bad_signal(problem, output.data(), 2e-15, {}), 0) << length;
    }
  }
}

// The true spectrum, rounded once, as a back end that computes in f32 gives it.
TEST(Verification, InHalfPrecisionAtAnyLengthPassesRoundingAndNoMore) {
  const auto device = make_cpu_device();
  for (const Precision precision : {Precision::f16, Precision::bf16}) {
    for (const Shape shape : {Shape(3), Shape(1000), Shape(7, 13), Shape(70'001)}) {
      const Problem problem{shape, 2, precision};
      Buffers buffers(*device, problem, 1);
      const auto check_with_gain = [&](double gain) {
        for (std::int64_t first = 0; first < problem.points(); first += shape.points()) {
          std::vector<Complex<double>> signal(shape.points());
          for (std::int64_t point = 0; point < shape.points(); ++point)
            signal[point] = gain * load_element(problem.input(), buffers.input(0), first + point);
          transform_on_host(signal, shape, false);
          for (std::int64_t point = 0; point < shape.points(); ++point)
            store_element(problem.output(), buffers.output(0), first + point, signal[point]);
        }
        return verify(*device, problem, reference_output(problem), buffers.output(0));
      };
      EXPECT_LT(check_with_gain(1), precision == Precision::f16 ? 0x1p-11 : 0x1p-8) << problem_name(problem);
      EXPECT_THROW(check_with_gain(1.06), WrongOutput) << problem_name(problem);
    }
  }
}

class WrongBackends : public OnEachDevice {
 protected:
  Measurement run(std::string_view name, const Problem& problem, const Method& method = {}) {
    return measure(find_backend(faulty_backends(), GetParam(), name), problem, method);
  }
};
INSTANTIATE_TEST_SUITE_P(, WrongBackends, testing::Values(DeviceKind::cpu, DeviceKind::cuda), device_name);

TEST_P(WrongBackends, AreNeverGivenATime) {
  for (const char* name : {"wrong_sign", "bit_reversed", "skips_last_signal", "right_only_once", "does_nothing",
                           "swaps_two_points", "swaps_two_signals", "loses_digits", "one_nan"}) {
    for (const Problem& problem : {Problem{8, 1000}, Problem{1 << 17, 4, Precision::f32, Direction::inverse},
                                   Problem{256, 500, Precision::f64, Direction::forward, Placement::in_place}}) {
      const Measurement result = run(name, problem);
      EXPECT_EQ(word(result.status), "wrong") << case_name(problem, name);
      EXPECT_EQ(result.seconds, 0);
    }
  }
}

TEST_P(WrongBackends, AreCaughtInEveryFamily) {
  const auto problem_of = [](Kind kind, Shape shape, Placement placement = Placement::out_of_place,
                             Layout layout = {}) {
    return Problem{shape,     1000, Precision::f32, kind == Kind::c2r ? Direction::inverse : Direction::forward,
                   placement, kind, layout};
  };
  for (const char* name :
       {"skips_last_signal", "right_only_once", "swaps_two_signals", "swaps_two_points", "loses_digits", "one_nan"}) {
    for (const Problem& problem : {problem_of(Kind::c2c, {6, 10}), problem_of(Kind::r2c, 30),
                                   problem_of(Kind::r2c, {3, 4, 5}, Placement::in_place), problem_of(Kind::c2r, {5, 8}),
                                   problem_of(Kind::c2r, 31, Placement::out_of_place, parse_layout("interleaved")),
                                   problem_of(Kind::convolve, 48), problem_of(Kind::spectrogram, 48),
                                   problem_of(Kind::filter, {12, 20}), problem_of(Kind::poisson, {9, 12})}) {
      // A workload's second transform would swap them back.
      if (name == std::string_view("swaps_two_signals") && !is_transform(problem.kind) &&
          problem.kind != Kind::spectrogram)
        continue;
      EXPECT_EQ(word(run(name, problem).status), "wrong") << case_name(problem, name);
    }
  }
}

TEST_P(WrongBackends, AreCaughtWithAnyStrides) {
  for (const char* name : {"skips_last_signal", "swaps_two_signals", "swaps_two_points", "one_nan"}) {
    for (const char* problem :
         {"R2C_stride1_dist16/40/batch:1000/f32/fwd/out", "C2C_2D_axes0_1/6x10x3/batch:300/f32/fwd/in",
          "C2R_2D_contiguous_to_pitch14/5x8/batch:1000/f32/inv/out"}) {
      EXPECT_EQ(word(run(name, parse_problem(problem)).status), "wrong") << problem << ' ' << name;
    }
  }
}

TEST_P(WrongBackends, AreCaughtInCosineAndSineTransforms) {
  if (GetParam() == DeviceKind::cuda) GTEST_SKIP() << "the faults are put into cuFFT, which has none";
  for (const char* name : {"skips_last_signal", "swaps_two_signals", "swaps_two_points", "loses_digits", "one_nan"}) {
    for (const char* problem : {"DCT1/30/batch:1000/f32/fwd/out", "DST3_2D/6x10/batch:1000/f32/fwd/in"})
      EXPECT_EQ(word(run(name, parse_problem(problem)).status), "wrong") << problem << ' ' << name;
  }
}

TEST_P(WrongBackends, AreCaughtInEveryTimingMode) {
  for (const Timing timing : {Timing::graph, Timing::stream, Timing::host}) {
    for (const char* name : {"right_only_once", "skips_last_signal"}) {
      EXPECT_EQ(word(run(name, {64, 3}, {timing}).status), "wrong") << name << ' ' << word(timing);
    }
  }
}

TEST_P(WrongBackends, TheChecksumNamesASignalThatWasNotSampled) {
  EXPECT_EQ(run("swaps_two_points", {8192, 100}).reason, "signal 1 of the batch fails its checksum");
}

}  // namespace
}  // namespace cufft_bench
