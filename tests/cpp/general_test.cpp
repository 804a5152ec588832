// The general kernel's steps, run on the CPU by its own code.
#include <gtest/gtest.h>

#include <map>

#include "onetrip/api/validate.hpp"
#include "onetrip/planner/cards.hpp"
#include "route_emulator.hpp"

namespace onetrip::general {
namespace {

testing::AssertionResult is_right(const DrawnTransform& drawn, const Chain& chain) {
  const double error = emulated_error(drawn, chain);
  return testing::AssertionResult(error < drawn.tolerance())
         << error << ": " << drawn.name() << " along " << describe(chain);
}

Steps steps_for(const onetrip_transform& description, const Card& card) {
  return std::get<Steps>(general_chain(validated(describing(description)), card).shares.at(0).launches.at(0).kernels);
}

// So small that short transforms take several steps.
Card small_card() {
  Card card = card_named("h100");
  card.sm_count = 2;
  card.shared_bytes_per_block = 12 << 10;
  return card;
}

TEST(GeneralKernel, DrawnTransformsAgreeWithFftw) {
  std::map<std::string, int> seen;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    const DrawnTransform drawn = DrawnTransform::of_any_kind(seed, 6000);
    const Chain chain = general_chain(drawn.job, seed % 5 == 0 ? card_named("h100") : small_card());
    ASSERT_TRUE(is_right(drawn, chain)) << seed;
    const auto* steps = std::get_if<Steps>(&chain.shares[0].launches[0].kernels);
    for (const StepLaunch* launch : steps != nullptr ? steps->all_launches() : std::vector<const StepLaunch*>{}) {
      const Step& step = launch->step;
      seen["a folded source"] += step.source.map == Map::folded;
      seen["a tangled chirp"] += step.source.map == Map::tangled && step.source.factor == Factor::chirp;
      seen["an untangled chirp"] += step.sink.map == Map::untangled && step.sink.factor == Factor::chirp;
      seen["a step that only untangles"] += step.source.map == Map::untangled;
      seen["the way back up"] += step.source.factor == Factor::twiddle;
      seen["a sum with twiddles"] += step.stage_count > 1 && step.stages[0].radix > largest_butterfly;
    }
  }
  for (const auto& [feature, count] : seen) EXPECT_GT(count, 0) << feature;
}

TEST(GeneralKernel, EveryShortLengthIsRight) {
  for (Word length = 1; length <= 270; ++length) {
    for (const onetrip_kind kind : {ONETRIP_C2C, ONETRIP_R2C, ONETRIP_C2R}) {
      const DrawnTransform drawn(dense(kind, {length}, 5, length % 3 == 0 ? ONETRIP_F64 : ONETRIP_F32), -1, length);
      ASSERT_TRUE(is_right(drawn, general_chain(drawn.job, card_named("h100"))));
    }
  }
}

TEST(GeneralKernel, LongSignalsTakeThreeDigits) {
  for (const auto& [kind, length] :
       {std::pair{ONETRIP_C2C, 1 << 18}, {ONETRIP_R2C, 2 * 20011}, {ONETRIP_C2R, 177147}}) {
    const DrawnTransform drawn(dense(kind, {length}, 2));
    EXPECT_GE(steps_for(drawn.description, small_card()).all_launches().size(), 3U);
    EXPECT_TRUE(is_right(drawn, general_chain(drawn.job, small_card())));
  }
}

TEST(GeneralKernel, LargeTransformsKeepWithinEachCardsLimits) {
  const Card turing{75, 40, 4 << 20, 64 << 10, 64 << 10, 1024, 0, 1600, 300, 32};
  const std::vector<std::vector<Word>> shapes{{Word{1} << 36}, {27512614111}, {2147483647}, {65536, 49152},
                                              {383, 379, 373}, {16384},       {2}};
  for (const Card& card : {turing, card_named("h200")}) {
    for (const auto& shape : shapes) {
      for (const onetrip_precision precision : {ONETRIP_F32, ONETRIP_F64}) {
        const Steps steps = steps_for(dense(ONETRIP_R2C, shape, 3, precision), card);
        for (const StepLaunch* launch : steps.all_launches()) {
          EXPECT_LE(launch->size.shared_bytes, card.shared_bytes_per_block) << describe(steps);
          EXPECT_LE(launch->size.threads, precision == ONETRIP_F64 ? most_threads<double> : most_threads<float>);
        }
      }
    }
  }
}

TEST(GeneralKernel, ALargeBatchIsDoneInSharesOfBoundedWorkspace) {
  const Steps steps = steps_for(dense(ONETRIP_C2C, {100003}, 50000), card_named("h100"));
  EXPECT_LE(steps.workspace_bytes, 512 << 20);
  Word signals = 0;
  for (const auto& share : steps.shares) signals += share.repeats * share.step.length;
  EXPECT_EQ(signals, 50000);
}

}  // namespace
}  // namespace onetrip::general
