// The choice among the built-in kernels, for cards of several generations, described by their limits.
#include <gtest/gtest.h>

#include "onetrip/powers/chains.hpp"

namespace onetrip::powers {
namespace {

constexpr Card volta{70, 80, 6 << 20, 96 << 10, 96 << 10, 2048, false};
constexpr Card turing{75, 40, 4 << 20, 64 << 10, 64 << 10, 1024, false};
constexpr Card ampere{80, 108, 40 << 20, 163 << 10, 164 << 10, 2048, false};
constexpr Card hopper{90, 132, 50 << 20, 227 << 10, 228 << 10, 2048, true};

std::vector<Dense> powers_of_two() {
  std::vector<Dense> all;
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    for (const bool in_place : {false, true}) {
      for (int log2_length = 1; log2_length <= 27; ++log2_length) {
        for (const Word batch : {1, 3, 1000})
          all.push_back({Kind::c2c, precision, Word{1} << log2_length, 0, batch, in_place});
      }
    }
  }
  return all;
}

Chain best(Word length, Word batch, const Card& card) {
  return chains_for({.length = length, .batch = batch}, card).at(0);
}

TEST(Planner, CoversEveryPowerOfTwoOnEveryCardWithinItsLimits) {
  for (const Card& card : {volta, turing, ampere, hopper}) {
    for (const Dense& dense : powers_of_two()) {
      SCOPED_TRACE(testing::Message() << dense.length << " x " << dense.batch << " on " << card.sm_count);
      const auto chains = chains_for(dense, card);
      ASSERT_FALSE(chains.empty());
      const Chain& chain = chains.front();
      EXPECT_LE(chain.scratch_bytes, dense.batch * dense.signal_bytes());
      std::int64_t length = 1;
      for (const Kernel* kernel : chain.kernels) {
        length *= kernel->length;
        EXPECT_LE(kernel->shared_bytes, card.shared_bytes_per_block);
        EXPECT_TRUE(card.has_clusters || kernel->design != Design::cluster);
      }
      EXPECT_EQ(length, dense.length);
    }
  }
}

TEST(Planner, KeepsSchedulesWithinTheLimitsThatRuleOutDeadlock) {
  int schedules = 0;
  for (const Card& card : {volta, turing, ampere, hopper}) {
    for (const Dense& dense : powers_of_two()) {
      for (const Chain& chain : chains_for(dense, card)) {
        if (chain.kernels.back()->design != Design::fused) continue;
        ++schedules;
        ASSERT_GE(chain.schedule.lag, chain.schedule.group_tiles());
        ASSERT_LE(chain.schedule.lag, chain.schedule.tiles);
        ASSERT_TRUE(chain.schedule.slots == 0 || chain.schedule.slots >= chain.schedule.fewest_slots());
      }
    }
  }
  EXPECT_GT(schedules, 100);
}

TEST(Planner, UsesOneLaunchWhileASignalFitsL2) {
  for (std::int64_t length = 2; length <= 1 << 21; length *= 2) {
    EXPECT_EQ(best(length, (1 << 27) / length, hopper).kernels.size(), 1U) << length;
  }
  EXPECT_EQ(best(1 << 20, 128, volta).kernels.size(), 2U);
}

TEST(Planner, SpreadsOneTransformOverManySms) {
  EXPECT_EQ(best(8192, 1, hopper).kernels.front()->cluster_blocks, 16);
  EXPECT_EQ(best(8192, 16384, hopper).kernels.front()->design, Design::rows);
}

TEST(Planner, LeavesOtherLengthsRanksAndLayoutsToCompiledKernels) {
  const auto has = [](std::vector<Axis> axes, std::vector<Axis> batches = {}) {
    return dense_form({.axes = std::move(axes), .batches = std::move(batches)}).has_value();
  };
  EXPECT_TRUE(has({{1 << 30, 1, 1}}));
  EXPECT_TRUE(has({{64, 64, 64}, {64, 1, 1}}, {{3, 4096, 4096}}));
  EXPECT_FALSE(has({{1000, 1, 1}}));
  EXPECT_FALSE(has({{Word{1} << 31, 1, 1}}));
  EXPECT_FALSE(has({{64, 2, 1}}));
  EXPECT_FALSE(has({{64, 1, 1}}, {{3, 64, 80}}));
  EXPECT_FALSE(has({{32, 64, 64}, {64, 1, 1}}));
  EXPECT_FALSE(has({{16, 256, 256}, {16, 16, 16}, {16, 1, 1}}));
}

}  // namespace
}  // namespace onetrip::powers
