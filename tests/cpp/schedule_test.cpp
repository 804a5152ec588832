#include "fftmath/schedule.hpp"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace cufft_bench {
namespace {

// Whether one resident block can run every ticket in turn, each tile once, with nothing left to wait for.
// More blocks only finish lower tickets sooner.
bool runs_on_one_block(const Schedule& schedule) {
  std::vector<int> first_done(schedule.groups());
  std::vector<int> second_done(schedule.groups());
  std::vector<bool> seen(schedule.tickets());
  for (int ticket = 0; ticket < schedule.tickets(); ++ticket) {
    const Schedule::Task task = schedule.task(ticket);
    const int awaited = schedule.awaited_group(task);
    if (awaited >= 0 && (task.second_pass ? first_done : second_done).at(awaited) < schedule.group_tiles())
      return false;
    auto own = seen.at(2 * task.tile + (task.second_pass ? 1 : 0));
    if (own) return false;
    own = true;
    ++(task.second_pass ? second_done : first_done).at(task.tile >> schedule.log2_group_tiles);
  }
  return true;
}

TEST(Schedule, NeverWaitsForALaterTicket) {
  std::mt19937 generator(1);
  const auto between = [&](int low, int high) { return std::uniform_int_distribution(low, high)(generator); };
  for (int trial = 0; trial < 2000; ++trial) {
    Schedule schedule;
    schedule.log2_group_tiles = between(0, 5);
    schedule.tiles = between(1, 20) * schedule.group_tiles();
    schedule.lag = between(schedule.group_tiles(), schedule.tiles);
    schedule.slots = trial % 2 == 0 ? 0 : schedule.fewest_slots();
    ASSERT_TRUE(runs_on_one_block(schedule)) << "trial " << trial;
  }
}

TEST(Schedule, WouldDeadlockBelowItsStatedLimits) {
  EXPECT_FALSE(runs_on_one_block({.tiles = 64, .log2_group_tiles = 3, .lag = 4}));
  EXPECT_FALSE(runs_on_one_block({.tiles = 64, .log2_group_tiles = 3, .lag = 16, .slots = 2}));
}

}  // namespace
}  // namespace cufft_bench
