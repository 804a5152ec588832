// The general kernel's steps, run on the CPU by its own code.
#include <gtest/gtest.h>

#include <map>

#include "drawn_transform.hpp"
#include "onetrip/api/validate.hpp"
#include "onetrip/general/steps.hpp"
#include "onetrip/general/tile.hpp"
#include "onetrip/planner/cards.hpp"

namespace onetrip::general {
namespace {

// Its threads run one after another.
class EmulatedBlock {
 public:
  // Bytes of all ones are NaN, and AddressSanitizer guards the end.
  EmulatedBlock(const BlockSize& size, unsigned number)
      : threads_(size.threads), number_(number), shared_(size.shared_bytes, -1) {}

  [[nodiscard]] unsigned threads() const { return threads_; }
  [[nodiscard]] unsigned number() const { return number_; }
  [[nodiscard]] char* shared() const { return shared_.data(); }

  template <class Value>
  static void start_copy(Value& to, const char* from) {
    to = *reinterpret_cast<const Value*>(from);
  }
  static void end_copies() {}

  template <class Body>
  void in_step(const Body& body) const {
    const std::vector<char> before = shared_;
    for (unsigned thread = 0; thread < threads_; ++thread) body(thread, before.data(), [] {});
  }

 private:
  unsigned threads_;
  unsigned number_;
  mutable std::vector<char> shared_;
};

template <class Real>
void emulate(const DrawnTransform& drawn, const Steps& steps, const Execution& execution) {
  const Word length = drawn.transform.length();
  std::vector<Complex<Real>> response(drawn.taps.empty() ? 0 : window_of(drawn.transform));
  const Response entry = response_of({std::ssize(response), length, length, length, {}}, drawn.taps);
  for (Word place = 0; place < std::ssize(response); ++place) response[place] = complex_cast<Real>(entry(place));
  steps.for_each_launch(execution, [&](const StepLaunch& launch, std::size_t /*number*/, Execution own) {
    if (!response.empty()) own.spectra = response.data();
    const Step step = bound(launch, own, sizeof(Complex<Real>));
    // Backwards, since blocks may run in any order.
    for (Word number = launch.blocks; number-- > 0;) {
      const EmulatedBlock block(launch.size, number);
      const Tile<Real, EmulatedBlock> tile(step, block);
      tile.place_lines();
      tile.run();
    }
  });
}

testing::AssertionResult is_right(const DrawnTransform& drawn, const Steps& steps) {
  std::vector<char> memory = drawn.before;
  std::vector<char> workspace(steps.workspace_bytes, -1);
  (drawn.transform.precision == Precision::f64
       ? emulate<double>
       : emulate<float>)(drawn, steps, drawn.execution(memory.data(), workspace.data()));
  const double error = drawn.relative_error(memory);
  // The error of a convolution that keeps only a point or two scatters widely.
  return testing::AssertionResult(error < drawn.tolerance() * (drawn.transform.cropped() ? 2 : 1))
         << error << ": " << drawn.name() << " along " << describe(steps);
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
    const Steps steps = steps_of(drawn.transform, seed % 4 == 0 ? card_named("h100") : small_card());
    ASSERT_TRUE(is_right(drawn, steps)) << seed;
    for (const StepLaunch* launch : steps.all_launches()) {
      const Step& step = launch->step;
      seen["a folded source"] += step.source.map == Map::folded;
      seen["a folded filter"] += step.filter.map == Map::folded;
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
      ASSERT_TRUE(is_right(drawn, steps_of(drawn.transform, card_named("h100"))));
    }
  }
}

TEST(GeneralKernel, LongSignalsTakeThreeDigits) {
  for (const auto& [kind, length] :
       {std::pair{ONETRIP_C2C, 1 << 18}, {ONETRIP_R2C, 2 * 20011}, {ONETRIP_C2R, 177147}}) {
    const DrawnTransform drawn(dense(kind, {length}, 2));
    const Steps steps = steps_of(drawn.transform, small_card());
    EXPECT_GE(steps.all_launches().size(), 3U);
    EXPECT_TRUE(is_right(drawn, steps));
  }
}

TEST(GeneralKernel, LargeTransformsKeepWithinEachCardsLimits) {
  const Card turing{75, 40, 4 << 20, 64 << 10, 64 << 10, 1024, 0, 1600, 300, 32};
  const std::vector<std::vector<Word>> shapes{{Word{1} << 36}, {27512614111}, {2147483647}, {65536, 49152},
                                              {383, 379, 373}, {16384},       {2}};
  for (const Card& card : {turing, card_named("h200")}) {
    for (const auto& shape : shapes) {
      for (const onetrip_precision precision : {ONETRIP_F32, ONETRIP_F64}) {
        const Steps steps = steps_of(validated(describing(dense(ONETRIP_R2C, shape, 3, precision))), card);
        for (const StepLaunch* launch : steps.all_launches()) {
          EXPECT_LE(launch->size.shared_bytes, card.shared_bytes_per_block) << describe(steps);
          EXPECT_LE(launch->size.threads, precision == ONETRIP_F64 ? most_threads<double> : most_threads<float>);
        }
      }
    }
  }
}

TEST(GeneralKernel, ALargeBatchIsDoneInSharesOfBoundedWorkspace) {
  const Steps steps = steps_of(validated(describing(dense(ONETRIP_C2C, {100003}, 50000))), card_named("h100"));
  EXPECT_LE(steps.workspace_bytes, 512 << 20);
  Word signals = 0;
  for (const auto& share : steps.shares) signals += share.repeats * share.step.length;
  EXPECT_EQ(signals, 50000);
}

}  // namespace
}  // namespace onetrip::general
