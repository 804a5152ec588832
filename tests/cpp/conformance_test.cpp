// What every back end must do. A new one is tested by being in all_backends().
#include <fmt/format.h>

#include <random>

#include "device_fixture.hpp"

namespace cufft_bench {
namespace {

class Conformance : public DeviceFixture, public testing::WithParamInterface<Backend> {
 protected:
  void SetUp() override { open(GetParam().device); }
};

INSTANTIATE_TEST_SUITE_P(, Conformance, testing::ValuesIn(all_backends()), [](const auto& backend) {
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
  for (int trial = 0; trial < 16; ++trial) {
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

TEST_P(Conformance, RunsInsideAGraph) {
  EXPECT_TRUE(
      is_ok(measure(GetParam(), {512, 5, Precision::f32, Direction::forward, Placement::in_place}, {Timing::graph})));
}

}  // namespace
}  // namespace cufft_bench
