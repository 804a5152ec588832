// NVRTC, and what a process may do while it runs. None of it needs a GPU.
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <clocale>
#include <thread>

#include "drawn_transform.hpp"
#include "onetrip/api/promotion.hpp"
#include "onetrip/api/validate.hpp"
#include "onetrip/failure.hpp"
#include "onetrip/jit/nvrtc.hpp"
#include "onetrip/planner/cards.hpp"

namespace onetrip {
namespace {

using namespace std::chrono_literals;

Job short_rows() { return validated(describing(dense(ONETRIP_C2C, {12}, 100000))); }

std::string compile_short_rows(Word architecture = 90) {
  Card card = card_named("h100");
  const Chain chain = planned_chain(short_rows(), card);
  card.architecture = architecture;
  return compiled(chain, card).code.at(0);
}

template <class Work>
void repeat_until_exit(const Work& work) {
  std::thread([work] {
    try {
      for (;;) work();
    } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): the process is exiting
    }
  }).detach();
}

// In a new process with no cache, which must end by itself with the status 0.
template <class Body>
void expect_clean_process(const Body& body) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    setenv("ONETRIP_CACHE_MIB", "0", 1);
    alarm(120);
    std::exit(body() ? 0 : 1);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

// ONETRIP_COMPILED_ROUTES=N compiles the first N routes that the GPU tests run, which fills their cache.
TEST(Compiling, DrawnRoutesBecomeMachineCode) {
  const char* count = std::getenv("ONETRIP_COMPILED_ROUTES");
  for (unsigned seed = 0; seed < (count != nullptr ? std::stoul(count) : 6); ++seed) {
    DrawnTransform drawn = DrawnTransform::of_any_kind(seed, 6000);
    const Chain chain = drawn.draw_chain(toy_card(seed));
    for (const std::string& code : compiled(chain, card_named(count == nullptr && seed == 0 ? "a100" : "h100")).code)
      EXPECT_TRUE(code.starts_with("\177ELF"));
  }
}

TEST(Compiling, ACardNewerThanNvrtcGetsPtx) {
  EXPECT_NE(compile_short_rows(990).find(".entry onetrip_kernel"), std::string::npos);
}

TEST(Compiling, NvrtcFindsItsBuiltinsAndLeavesTheLocale) {
  expect_clean_process([] {
    setenv("ONETRIP_NVRTC", FAKE_NVRTC, 1);
    return compile_kernel(90, {}) == "code" && uselocale(nullptr) == LC_GLOBAL_LOCALE;
  });
}

TEST(Compiling, TheProcessMayExitMeanwhile) {
  for (const auto delay : {150ms, 400ms}) {
    expect_clean_process([&] {
      repeat_until_exit([] { compile_short_rows(); });
      // A slow handler gives the compiler time to meet what exit has destroyed.
      std::atexit([] { std::this_thread::sleep_for(300ms); });
      std::this_thread::sleep_for(delay);
      return true;
    });
  }
}

TEST(Compiling, AChildThatIsForkedMeanwhileCanCompile) {
  expect_clean_process([] {
    // The search ends first: a fork during it can leave AddressSanitizer's allocator locked in the child.
    const Card card = card_named("h100");
    repeat_until_exit([card, chain = planned_chain(short_rows(), card)] { compiled(chain, card); });
    std::this_thread::sleep_for(300ms);
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      _exit(compile_short_rows().empty() ? 1 : 0);
    }
    int status = -1;
    return waitpid(child, &status, 0) == child && status == 0;
  });
}

const CompiledChain* route_in_time(Promotion& promotion, bool awaited, std::chrono::milliseconds patience = 100s) {
  for (; promotion.chain(awaited) == nullptr && patience > 0ms; patience -= 10ms) std::this_thread::sleep_for(10ms);
  return promotion.chain(awaited);
}

TEST(Promoting, OnlyAFamilyThatHasRunForLongIsCompiled) {
  const Card card = card_named("h100");
  Promotion rare(validated(describing(dense(ONETRIP_C2C, {6}, 100))), card);
  for (int i = 0; i < 100; ++i) rare.note_execution();
  ASSERT_EQ(rare.chain(false), nullptr);

  // Each shape runs once, and all are of one family.
  std::unique_ptr<Promotion> last;
  for (Word batch = 10'000'000; batch < 10'000'200; ++batch) {
    last = std::make_unique<Promotion>(validated(describing(dense(ONETRIP_C2C, {6}, batch))), card);
    last->note_execution();
  }
  EXPECT_NE(route_in_time(*last, false), nullptr);
  EXPECT_EQ(rare.chain(false), nullptr);
  EXPECT_NE(route_in_time(rare, true), nullptr);
}

TEST(Promoting, AFailureInTheBackgroundReachesTheCaller) {
  expect_clean_process([] {
    setenv("ONETRIP_NVRTC", "libmissing.so", 1);
    Promotion promotion(short_rows(), card_named("h100"));
    try {
      route_in_time(promotion, true);
    } catch (const Failure& failure) {
      return std::string_view(failure.what()).find("libmissing.so was not found") != std::string_view::npos;
    }
    return false;
  });
}

}  // namespace
}  // namespace onetrip
