#include "timing/energy.hpp"

#include <gtest/gtest.h>

#include <chrono>
#include <cmath>
#include <thread>

#include "core/stopwatch.hpp"

namespace cufft_bench {
namespace {

void work() { std::this_thread::sleep_for(std::chrono::milliseconds(2)); }

// 300 W in steps of 0.4 s. A window of 0.5 s that ignored the steps would find 240 or 480 W.
TEST(Energy, TheWindowStartsAndEndsOnAStepOfTheCounter) {
  const Stopwatch clock;
  const auto counter = [&] { return 1e6 + 120 * std::floor(clock.seconds() / 0.4); };
  double calls = 0;
  const double joules = joules_per_call(counter, [&] { work(), ++calls; }).value_or(0);
  EXPECT_NEAR(joules * calls / clock.seconds(), 300, 45);
}

TEST(Energy, ACounterThatIsMissingOrStuckGivesNoFigure) {
  EXPECT_EQ(joules_per_call([] { return std::nullopt; }, work), std::nullopt);
  EXPECT_EQ(joules_per_call([] { return 5.0; }, work), std::nullopt);
}

}  // namespace
}  // namespace cufft_bench
