// The checks must pass what is right and, above all, fail what is wrong.
#include "measure/verify.hpp"

#include "device_fixture.hpp"
#include "direct_dft.hpp"
#include "faulty_backends.hpp"

namespace cufft_bench {
namespace {

std::vector<Complex<double>> input_of(const Problem& problem) {
  std::vector<Complex<double>> input(problem.points());
  for (std::int64_t index = 0; index < problem.points(); ++index) input[index] = input_point<double>(index);
  return input;
}

TEST(Input, IsUniformNoiseInTheUnitSquare) {
  constexpr int count = 100'000;
  Complex<double> sum{};
  double energy = 0;
  for (int index = 0; index < count; ++index) {
    const auto point = complex_cast<double>(input_point<float>(index));
    ASSERT_LE(std::max(std::abs(point.re), std::abs(point.im)), 1);
    sum = sum + point;
    energy += squared_modulus(point);
  }
  EXPECT_LT(std::sqrt(squared_modulus(sum)) / count, 0.01);
  EXPECT_NEAR(energy / count, 2.0 / 3, 0.01);
}

TEST(Reference, IsFarMorePreciseThanDoubleAtAnyKindOfLength) {
  for (const std::int64_t length : {1, 12, 1 << 17, 100'003, 3 * 5 * 7 * 11 * 13 * 17}) {
    for (const Direction direction : {Direction::forward, Direction::inverse}) {
      const Problem problem{length, 2, Precision::f64, direction};
      const auto input = input_of(problem);
      const Comb comb = reference_output(problem).back();
      for (const std::int64_t tooth : {std::int64_t{0}, std::ssize(comb.values) - 1}) {
        const std::int64_t bin = comb.first + tooth * comb.stride - length;
        const Exact expected = direct_bin(&input[length], length, problem.inverse() ? -bin : bin);
        EXPECT_LT(std::abs(Exact(comb.values[tooth].re, comb.values[tooth].im) - expected), 3e-17 * std::sqrt(length))
            << case_name(problem, "reference");
      }
    }
  }
}

TEST(Reference, SamplesTheFirstAndLastSignals) {
  const auto combs = reference_output({256, 1000});
  EXPECT_EQ(combs.front().first, 0);
  EXPECT_EQ(combs.back().first, 999 * 256);
}

TEST(Tolerance, FollowsPrecisionAndLength) {
  EXPECT_NEAR(error_tolerance({2048, 1}), 3.1e-6, 1e-7);
  EXPECT_NEAR(error_tolerance({1 << 27, 1}), 6.9e-6, 1e-7);
  EXPECT_NEAR(error_tolerance({2048, 1, Precision::f64}), 5.8e-15, 1e-16);
}

TEST(Checksum, PassesTheDirectDftOfEveryShortLength) {
  const auto device = make_cpu_device();
  for (std::int64_t length = 1; length <= 70; ++length) {
    for (const Direction direction : {Direction::forward, Direction::inverse}) {
      const Problem problem{length, 1, Precision::f64, direction};
      const auto input = input_of(problem);
      std::vector<Complex<double>> output;
      for (std::int64_t bin = 0; bin < length; ++bin) {
        const Exact value = direct_bin(input.data(), length, problem.inverse() ? -bin : bin);
        output.push_back({static_cast<double>(value.real()), static_cast<double>(value.imag())});
      }
      EXPECT_EQ(device->find_bad_signal(output.data(), problem, Checksum(problem, 2e-15)), std::nullopt) << length;
      output.back().re += 1e-12;
      EXPECT_EQ(device->find_bad_signal(output.data(), problem, Checksum(problem, 2e-15)), 0) << length;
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
