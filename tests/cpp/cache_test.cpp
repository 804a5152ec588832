// The cache on disk, and NVRTC behind it. Neither needs a GPU.
#include "onetrip/jit/cache.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

#include "drawn_transform.hpp"
#include "onetrip/jit/compiler.hpp"
#include "onetrip/planner/cards.hpp"
#include "onetrip/run/runner.hpp"

namespace onetrip {
namespace {

namespace fs = std::filesystem;

class Caching : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(folder); }

  [[nodiscard]] std::vector<fs::path> files() const { return {fs::directory_iterator(folder), {}}; }

  fs::path folder = fs::path(testing::TempDir()) / ("onetrip-cache-" + std::to_string(getpid()));
  Cache cache{folder, 10000};
};

TEST_F(Caching, ADamagedEntryIsAMissUntilItIsStoredAgain) {
  const std::string value("some\0bytes", 10);
  for (const int size : {0, 20, 41, 42}) {
    cache.store("key", value);
    ASSERT_EQ(cache.find("key"), value);
    EXPECT_FALSE(cache.find("other key"));
    fs::resize_file(files().at(0), size);
    if (size == 42) std::fstream(files().at(0)).seekp(40).put('?');
    EXPECT_FALSE(cache.find("key")) << size;
  }
}

TEST_F(Caching, ItDropsTheLeastRecentlyUsedAndNoOtherFile) {
  cache.store("first", std::string(4000, 'a'));
  cache.store("second", std::string(4000, 'b'));
  std::ofstream(folder / "notes.txt") << std::string(20000, 'c');
  for (const fs::path& file : files()) fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  ASSERT_TRUE(cache.find("first"));
  cache.store("third", std::string(4000, 'd'));
  EXPECT_TRUE(cache.find("first") && cache.find("third") && fs::exists(folder / "notes.txt"));
  EXPECT_FALSE(cache.find("second"));
}

TEST_F(Caching, AFolderThatCannotBeMadeIsAlwaysAMiss) {
  std::ofstream(folder) << "a file is in the way";
  const Cache blocked(folder / "below", 10000);
  blocked.store("key", "value");
  EXPECT_FALSE(blocked.find("key"));
}

TEST_F(Caching, ReadersNeverSeeHalfAnEntry) {
  // Drafts count towards the bound, and each core has one.
  const Cache roomy{folder, 10 << 20};
  on_all_cores(400, [&](std::size_t i) {
    roomy.store("key", std::string(3000, static_cast<char>('a' + i % 26)));
    const std::string found = roomy.find("key").value_or("");
    EXPECT_EQ(found, std::string(3000, found[0]));
  });
}

// ONETRIP_COMPILED_ROUTES=N compiles the first N routes that the GPU tests run, which fills their cache.
TEST(Compiling, DrawnRoutesBecomeMachineCode) {
  const char* count = std::getenv("ONETRIP_COMPILED_ROUTES");
  for (unsigned seed = 0; seed < (count != nullptr ? std::stoul(count) : 6); ++seed) {
    DrawnTransform drawn = DrawnTransform::of_any_kind(seed, 6000);
    const Route route = drawn.draw_route(toy_card(seed));
    for (const std::string& code : machine_code_of(route, card_named(count == nullptr && seed == 0 ? "a100" : "h100")))
      EXPECT_TRUE(code.starts_with("\177ELF"));
  }
}

}  // namespace
}  // namespace onetrip
