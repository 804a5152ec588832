// The cache on disk.
#include "onetrip/jit/cache.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

#include "onetrip/jit/threads.hpp"

namespace onetrip {
namespace {

namespace fs = std::filesystem;

class Caching : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(folder); }

  [[nodiscard]] std::vector<fs::path> files() const {
    std::vector<fs::path> all{fs::directory_iterator(folder), {}};
    std::erase_if(all, [](const fs::path& file) { return file.extension() != ".onetrip"; });
    return all;
  }

  fs::path folder = fs::path(testing::TempDir()) / ("onetrip-cache-" + std::to_string(getpid()));
  Cache cache{folder, 10240};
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

TEST_F(Caching, AClaimHasOneOwnerUntilItIsReleasedOrOld) {
  using enum Cache::Claim;
  EXPECT_EQ(cache.claim("key"), won);
  EXPECT_EQ(cache.claim("key"), lost);
  cache.release("key");
  EXPECT_FALSE(cache.is_claimed("key"));
  EXPECT_EQ(cache.claim("key"), won);
  fs::last_write_time(files().at(0), fs::last_write_time(files().at(0)) - std::chrono::minutes(2));
  EXPECT_FALSE(cache.is_claimed("key"));
  EXPECT_EQ(cache.claim("key"), won);
  EXPECT_TRUE(cache.is_claimed("key"));
  EXPECT_EQ(Cache(files().at(0) / "below a file", 10240).claim("key"), impossible);
}

TEST_F(Caching, AnEntryThatOthersCanWriteIsAMiss) {
  for (const fs::perms by : {fs::perms::group_write, fs::perms::others_write}) {
    cache.store("key", "value");
    ASSERT_TRUE(cache.find("key"));
    fs::permissions(files().at(0), by, fs::perm_options::add);
    EXPECT_FALSE(cache.find("key"));
  }
}

TEST_F(Caching, ALinkIsAMiss) {
  cache.store("key", "value");
  const fs::path entry = files().at(0);
  fs::rename(entry, folder / "elsewhere");
  fs::create_symlink(folder / "elsewhere", entry);
  EXPECT_FALSE(cache.find("key"));
}

TEST_F(Caching, AnotherUsersEntryIsAMissAndStaysBesideOurs) {
  cache.store("key", "theirs");
  if (chown(files().at(0).c_str(), geteuid() + 1, getegid()) != 0) GTEST_SKIP() << "only root can give a file away";
  EXPECT_FALSE(cache.find("key"));
  cache.store("key", "ours");
  EXPECT_EQ(cache.find("key"), "ours");
  EXPECT_EQ(files().size(), 2U);
}

TEST_F(Caching, TheFolderIsListedOnlyWhenItsBoundIsReached) {
  const Cache roomy{folder, 100 << 10};
  roomy.store("first", "value");
  // Only a listing finds this.
  const fs::path unnoticed = folder / "unnoticed.onetrip";
  std::ofstream(unnoticed) << std::string(200 << 10, 'a');
  int stores = 0;
  for (; fs::exists(unnoticed) && stores < 1000; ++stores) roomy.store(std::to_string(stores), "value");
  EXPECT_EQ(stores, 100);
  for (; stores < 1000; ++stores) {
    roomy.store(std::to_string(stores), "value");
    ASSERT_LE(files().size(), 100U);
  }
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

}  // namespace
}  // namespace onetrip
