// What every back end must do. A new one is tested by being in all_backends().
#include <fmt/format.h>

#include <random>

#include "core/case_list.hpp"
#include "cuda/card.hpp"
#include "device_fixture.hpp"

namespace cufft_bench {
namespace {

std::vector<Backend> fft_backends() {
  std::vector<Backend> backends = all_backends();
  std::erase_if(backends, [](const Backend& backend) { return backend.families.front() != "C2C"; });
  return backends;
}

class Conformance : public DeviceFixture, public testing::WithParamInterface<Backend> {
 protected:
  void SetUp() override { open(GetParam().device); }

  // What the back end claims must be right, and the rest skipped.
  void expect_as_claimed(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      const Problem problem = parse_problem(name);
      const Measurement result = measure(GetParam(), problem);
      const bool spreads_reals = problem.half_spectrum() && problem.input().stride != 1;
      if (is_offered(GetParam(), problem) && !(spreads_reals && GetParam().name == "vkfft")) {
        EXPECT_TRUE(is_ok(result)) << name;
      } else {
        EXPECT_EQ(word(result.status), "unsupported") << name;
      }
    }
  }

  static bool offers(const std::string& family) { return std::ranges::count(GetParam().families, family) > 0; }
};

INSTANTIATE_TEST_SUITE_P(, Conformance, testing::ValuesIn(fft_backends()), [](const auto& backend) {
  return fmt::format("{}_{}", word(backend.param.device), backend.param.name);
});

TEST_P(Conformance, EveryPrecisionDirectionAndPlacement) {
  for (const std::int64_t length : {2, 2048, 1 << 15}) {
    for (int variant = 0; variant < 8; ++variant) {
      const Problem problem{length, 3, static_cast<Precision>(variant & 1), static_cast<Direction>(variant >> 1 & 1),
                            static_cast<Placement>(variant >> 2)};
      const Measurement result = measure(GetParam(), problem);
      EXPECT_TRUE(is_ok(result)) << case_name(problem, GetParam().name);
      EXPECT_LT(result.rel_error, problem.precision == Precision::f32 ? 1e-6 : 2e-15);
    }
  }
}

TEST_P(Conformance, RandomProblemsAreRightOrDeclined) {
  std::mt19937 generator(3);
  for (int trial = 0; trial < 8; ++trial) {
    const bool power_of_two = trial % 2 == 0;
    const std::int64_t length = power_of_two ? 2 << generator() % 14 : 1 + generator() % 5000;
    const Problem problem{length, static_cast<std::int64_t>(1 + generator() % 40),
                          static_cast<Precision>(generator() % 2), static_cast<Direction>(generator() % 2),
                          static_cast<Placement>(generator() % 2)};
    const Measurement result = measure(GetParam(), problem);
    if (!power_of_two && result.status == Status::unsupported) continue;
    EXPECT_TRUE(is_ok(result)) << case_name(problem, GetParam().name);
  }
}

TEST_P(Conformance, EveryOtherFamilyThatItOffers) {
  int variant = 0;
  for (const auto& [kind, rank] : all_families()) {
    // Some of VkFFT's cosine and sine transforms fault, which would take the later tests' context with it.
    if (has_walls(kind) && GetParam().name == "vkfft") continue;
    if (offers(family_name(kind, rank))) {
      const Shape shape = rank == 3 ? Shape(4, 8, 32) : rank == 2 ? Shape(16, 64) : Shape(512);
      for (const Placement placement : {Placement::out_of_place, Placement::in_place}) {
        const Problem problem{shape,
                              3,
                              static_cast<Precision>(variant++ / 3 % 2),
                              own_direction(kind),
                              is_transform(kind) ? placement : Placement::out_of_place,
                              kind};
        EXPECT_TRUE(is_ok(measure(GetParam(), problem))) << case_name(problem, GetParam().name);
      }
    }
  }
}

TEST_P(Conformance, TheLayoutsThatItClaims) {
  expect_as_claimed(
      {"C2C_interleaved/256/batch:5/f32/fwd/in", "C2C_2D_pitched/16x32/batch:3/f32/inv/out",
       "R2C_2D_pitched/8x16/batch:3/f64/fwd/in", "C2R_stride3_dist400/128/batch:3/f32/inv/out",
       "R2C_stride1_dist160/512/batch:7/f32/fwd/out", "C2C_stride1_dist24_to_contiguous/64/batch:9/f64/fwd/out",
       "R2C_2D_interleaved_to_contiguous/16x32/batch:3/f32/fwd/out",
       "C2R_2D_contiguous_to_pitch37/16x32/batch:3/f32/inv/out", "C2C_3D_pitch19_height11/4x8x16/batch:2/f32/fwd/in"});
}

TEST_P(Conformance, TheAxesThatItClaims) {
  expect_as_claimed({"C2C_axes0/64x5/batch:3/f32/fwd/in", "C2C_2D_axes0_1/16x32x3/batch:4/f32/inv/out",
                     "R2C_2D_axes0_1/16x32x3/batch:4/f32/fwd/out", "C2R_axes0/64x3/batch:5/f64/inv/out",
                     "R2C_2D_axes0_2/8x3x16/batch:2/f32/fwd/in"});
}

TEST_P(Conformance, TheHalfPrecisionsThatItClaims) {
  for (const char* precision : {"f16", "bf16"}) {
    const bool old_card = GetParam().device == DeviceKind::cuda && cuda::properties().major < 8;
    if (old_card && precision == std::string_view("bf16")) continue;
    const auto named = [&](const char* start, const char* end) {
      return fmt::format("{}/{}/{}", start, precision, end);
    };
    expect_as_claimed({named("C2C/1024/batch:3", "inv/in"), named("C2C/1048576/batch:2", "fwd/out"),
                       named("R2C/32768/batch:3", "fwd/in"), named("C2R_2D/32x64/batch:3", "inv/out")});
  }
}

TEST_P(Conformance, RunsInsideAGraph) {
  EXPECT_TRUE(
      is_ok(measure(GetParam(), {512, 5, Precision::f32, Direction::forward, Placement::in_place}, {Timing::graph})));
}

}  // namespace
}  // namespace cufft_bench
