// What every back end must do. A new one is tested by being in all_backends().
#include <fmt/format.h>

#include <random>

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
  for (const Kind kind : {Kind::c2c, Kind::r2c, Kind::c2r, Kind::convolve, Kind::filter, Kind::poisson}) {
    for (const Shape shape : {Shape(512), Shape(16, 64), Shape(4, 8, 32)}) {
      const bool suits = is_transform(kind) || shape.rank == (kind == Kind::convolve ? 1 : 2);
      if (!suits || !offers(family_name(kind, shape.rank))) continue;
      for (const Placement placement : {Placement::out_of_place, Placement::in_place}) {
        const Problem problem{shape,
                              3,
                              static_cast<Precision>(variant++ / 3 % 2),
                              kind == Kind::c2r ? Direction::inverse : Direction::forward,
                              is_transform(kind) ? placement : Placement::out_of_place,
                              kind};
        EXPECT_TRUE(is_ok(measure(GetParam(), problem))) << case_name(problem, GetParam().name);
      }
    }
  }
}

TEST_P(Conformance, RunsInsideAGraph) {
  EXPECT_TRUE(
      is_ok(measure(GetParam(), {512, 5, Precision::f32, Direction::forward, Placement::in_place}, {Timing::graph})));
}

}  // namespace
}  // namespace cufft_bench
