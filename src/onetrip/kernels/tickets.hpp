// The order in which one launch runs the tiles of several passes, so that each pass finds its input in L2.
//
// The data falls into groups that do not depend on each other. A round has as many tiles of each pass as a group does,
// evenly mixed, and each pass trails the one before by more than a group. A block draws the next ticket when it starts
// and waits only for lower tickets, whose blocks are running or done, so there is no deadlock.
#pragma once

#include "onetrip/kernels/program.hpp"

namespace onetrip {

// Each counter has a sector to itself, since blocks poll them. The first is the next ticket.
inline constexpr int counter_words = 8;

HOST_DEVICE constexpr Word progress_counter(Word group, int pass) { return (group + 1) * counter_words + pass; }

struct Task {
  int pass;
  int tile;  // it may lie outside the data, at the launch's start and end
};

HOST_DEVICE constexpr unsigned round_tickets(const Program& program) {
  unsigned tickets = 0;
  UNROLL
  for (int pass = 0; pass < program.pass_count; ++pass) tickets += program.passes[pass].tiles;
  return tickets;
}

HOST_DEVICE constexpr Task task_of(const Program& program, const Arguments& arguments, unsigned ticket) {
  unsigned among = round_tickets(program);
  const unsigned round = ticket / among;
  unsigned place = ticket % among;
  UNROLL
  for (int pass = 0; pass < program.pass_count; ++pass) {
    const unsigned tiles = program.passes[pass].tiles;
    const unsigned earlier = place * tiles / among;
    if (pass + 1 == program.pass_count || (place + 1) * tiles / among > earlier)
      return {pass, static_cast<int>(round * tiles + earlier) - static_cast<int>(arguments.passes[pass].lag)};
    place -= earlier;
    among -= tiles;
  }
  return {};
}

// The counter that must reach `tiles` before a tile may touch the memory between the passes.
struct Awaited {
  Word counter;
  unsigned tiles;
};

HOST_DEVICE constexpr Awaited awaited_by(const Program& program, const Arguments& arguments, int pass, unsigned group) {
  if (pass > 0) return {progress_counter(group, pass - 1), static_cast<unsigned>(program.passes[pass - 1].tiles)};
  if (program.ring_bytes == 0 || group < arguments.slots) return {0, 0};
  // The slot's last user must have left.
  const int last = program.pass_count - 1;
  return {progress_counter(group - arguments.slots, last), static_cast<unsigned>(program.passes[last].tiles)};
}

// A block's ticket is near its number, so its task is likely to be in one of so many groups. A warp has a lane for
// each, of each pass.
inline constexpr unsigned likely_groups = 8;
// Earlier ones start all at once, and would queue for the same few counters.
inline constexpr unsigned first_guessing_block = 2048;
static_assert(likely_groups * max_passes <= 32);

// It wraps round where it would be negative.
HOST_DEVICE constexpr unsigned first_likely_group(const Program& program, const Arguments& arguments, int pass,
                                                  unsigned block) {
  const auto lag =
      static_cast<unsigned>(arguments.passes[pass].lag) / static_cast<unsigned>(program.passes[pass].tiles);
  return block / round_tickets(program) - lag - likely_groups / 2;
}

template <class Frame>
HOST_DEVICE void move_to_slot(Frame& frame, const Program& program, int pass, unsigned group) {
  if (program.ring_bytes == 0) return;
  const Word offset = group % frame.arguments.slots * program.ring_bytes;
  if (pass > 0) frame.source += offset;
  if (pass + 1 < program.pass_count) frame.sink += offset;
}

}  // namespace onetrip
