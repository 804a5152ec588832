// The order in which one launch runs the tiles of two passes, the second trailing the first by `lag` tiles.
//
// A block draws the next ticket when it starts, and waits only for lower tickets. Those belong to blocks that are
// running or done, so there is no deadlock however few blocks are resident.
#pragma once

#include "fftmath/bits.hpp"

namespace fftmath {

struct Schedule {
  struct Task {
    bool second_pass;
    int tile;
  };

  int tiles = 0;  // of each pass
  int log2_group_tiles = 0;
  int lag = 0;  // at least one group
  // Groups that the buffer between the passes holds, at least `fewest_slots()`. 0 if the output serves as that buffer.
  int slots = 0;

  [[nodiscard]] HOST_DEVICE constexpr int tickets() const { return 2 * tiles; }
  [[nodiscard]] HOST_DEVICE constexpr int group_tiles() const { return 1 << log2_group_tiles; }
  [[nodiscard]] HOST_DEVICE constexpr int groups() const { return tiles >> log2_group_tiles; }
  [[nodiscard]] HOST_DEVICE constexpr int fewest_slots() const { return ceil_div(lag, group_tiles()) + 1; }

  // A lead of the first pass alone, then the two in turn, then the rest of the second.
  [[nodiscard]] HOST_DEVICE constexpr Task task(int ticket) const {
    if (ticket < lag) return {false, ticket};
    if (ticket >= tickets() - lag) return {true, ticket - tiles};
    const int turn = ticket - lag;
    return turn % 2 == 0 ? Task{false, lag + turn / 2} : Task{true, turn / 2};
  }

  // The group whose tiles of the other pass must be done before this task touches the buffer. Negative for none.
  [[nodiscard]] HOST_DEVICE constexpr int awaited_group(Task task) const {
    const int group = task.tile >> log2_group_tiles;
    if (task.second_pass) return group;
    return slots > 0 ? group - slots : -1;
  }
};

}  // namespace fftmath
