// The planner's choices for cards of several generations, described by their limits.
#include <gtest/gtest.h>

#include "planner/routes.hpp"

namespace cufft_bench {
namespace {

constexpr CardLimits volta{80, 6 << 20, 96 << 10, 96 << 10, false};
constexpr CardLimits turing{40, 4 << 20, 64 << 10, 64 << 10, false};
constexpr CardLimits ampere{108, 40 << 20, 163 << 10, 164 << 10, false};
constexpr CardLimits hopper{132, 50 << 20, 227 << 10, 228 << 10, true};

std::vector<Problem> powers_of_two() {
  std::vector<Problem> problems;
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    for (const Placement placement : {Placement::out_of_place, Placement::in_place}) {
      for (int log2_length = 1; log2_length <= 27; ++log2_length) {
        for (const std::int64_t batch : {1, 3, 1000}) {
          problems.push_back({std::int64_t{1} << log2_length, batch, precision, Direction::forward, placement});
        }
      }
    }
  }
  return problems;
}

Route best(std::int64_t length, std::int64_t batch, const CardLimits& card) {
  return routes_for({length, batch}, card).at(0);
}

TEST(Planner, CoversEveryPowerOfTwoOnEveryCardWithinItsLimits) {
  for (const CardLimits& card : {volta, turing, ampere, hopper}) {
    for (const Problem& problem : powers_of_two()) {
      SCOPED_TRACE(case_name(problem, std::to_string(card.sm_count)));
      const auto routes = routes_for(problem, card);
      ASSERT_FALSE(routes.empty());
      const Route& route = routes.front();
      EXPECT_LE(route.workspace_bytes(), problem.input_bytes());
      std::int64_t length = 1;
      for (const Kernel* kernel : route.kernels) {
        length *= kernel->length;
        EXPECT_LE(kernel->shared_bytes, card.shared_bytes_per_block);
        EXPECT_TRUE(card.has_clusters || kernel->family != Family::cluster);
      }
      EXPECT_EQ(length, problem.length());
    }
  }
}

TEST(Planner, KeepsSchedulesWithinTheLimitsThatRuleOutDeadlock) {
  int schedules = 0;
  for (const CardLimits& card : {volta, turing, ampere, hopper}) {
    for (const Problem& problem : powers_of_two()) {
      for (const Route& route : routes_for(problem, card)) {
        if (route.kernels.back()->family != Family::fused) continue;
        ++schedules;
        ASSERT_GE(route.schedule.lag, route.schedule.group_tiles());
        ASSERT_LE(route.schedule.lag, route.schedule.tiles);
        ASSERT_TRUE(route.schedule.slots == 0 || route.schedule.slots >= route.schedule.fewest_slots());
      }
    }
  }
  EXPECT_GT(schedules, 100);
}

TEST(Planner, CoversImagesUpToTheStatedLimits) {
  for (const CardLimits& card : {turing, hopper}) {
    for (const Precision precision : {Precision::f32, Precision::f64}) {
      const int widest = (card.has_clusters ? 16384 : 4096) / (precision == Precision::f64 ? 2 : 1);
      for (std::int64_t width = 2; width <= widest; width *= 2) {
        for (std::int64_t height = 2; height <= 1 << 18 && height * width <= 1 << 30; height *= 2) {
          const Problem problem{{height, width}, 1, precision, Direction::forward, Placement::in_place};
          EXPECT_FALSE(routes_for(problem, card).empty()) << case_name(problem, std::to_string(card.sm_count));
        }
      }
    }
  }
}

TEST(Planner, UsesOneLaunchWhileASignalFitsL2) {
  for (std::int64_t length = 2; length <= 1 << 21; length *= 2) {
    EXPECT_EQ(best(length, (1 << 27) / length, hopper).kernels.size(), 1U) << length;
  }
  EXPECT_EQ(best(1 << 20, 128, volta).kernels.size(), 2U);
}

TEST(Planner, SpreadsOneTransformOverManySms) {
  EXPECT_EQ(best(8192, 1, hopper).kernels.front()->cluster_blocks, 16);
  EXPECT_EQ(best(8192, 16384, hopper).kernels.front()->family, Family::rows);
}

TEST(Planner, OffersNothingForOtherLengths) {
  EXPECT_TRUE(routes_for({1000, 1}, hopper).empty());
  EXPECT_TRUE(routes_for({std::int64_t{2} << max_log2_length, 1}, hopper).empty());
  EXPECT_FALSE(routes_for({std::int64_t{1} << max_log2_length, 1}, hopper).empty());
}

}  // namespace
}  // namespace cufft_bench
