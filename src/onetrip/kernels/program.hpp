// A kernel as data. NVRTC gets one Program as a constant, and folds it into the code; the CPU tests read it at run
// time.
//
// A block holds a tile of the data in shared memory, as an array with one index for each digit of a position. A stage
// transforms one digit where it lies. The first stage reads global memory and the last writes it, each with its own
// stride for every digit, which sorts the result. So every index in a kernel is a sum of digits times steps.
// docs/kernels.md has a picture.
#pragma once

#include "onetrip/kernels/expressions.hpp"

namespace onetrip {

// Every field is one word, so that a Program is a flat list of numbers.
inline constexpr int max_loops = 9;
inline constexpr int max_stages = 11;
inline constexpr int max_passes = 3;
inline constexpr int max_radix = 64;
inline constexpr int bounds = 3;
// The copy engine takes multiples of 16 bytes, but is slow where they split sectors.
inline constexpr int bulk_alignment = 32;

namespace sum {
enum : std::uint8_t {
  source,      // elements into the memory that is read
  sink,        // and into that which is written
  angle,       // sets the twiddles: the digits that later stages transform, or the bins of earlier ones
  filter,      // entries into a convolution's table, or elements of the array that leads its expression
  place,       // the position in a convolution's window, or along the prime digit of a permuted operand
  real_digit,  // the bin of the stage that took real points
  signal,      // its number, where signals are scattered or an expression asks
  bound,       // positions along what a tile may overhang
  // Coordinates along three axes: for the expressions at the two ends, and of a bin that is folded or filtered.
  source_position = bound + bounds,
  sink_position = source_position + 3,
  frequency = sink_position + 3,
  count = frequency + 3
};
}

struct Loop {
  Word count;
  Word step[sum::count];
};

// Between passes, 16-bit data that needs more range is `packed`: see narrow.hpp.
namespace element {
enum : std::uint8_t { native, f16, bf16, packed };
}

// The caller's arrays.
namespace caller {
enum : std::uint8_t { input, output, count };
}

// How far each signal lies from where the Program's strides put it, by its terms as in FormShape.
struct Scatter {
  Word bytes[caller::count][4];
  std::uint64_t reciprocals[4];  // of the counts, in units of 2^-64
};

// Which of those an operand takes.
struct Scattered {
  Word array;
  Word terms;
};

// The memory holds the lower half of the last axis. The other bins are conjugates of those at minus their frequency.
struct Folding {
  Word lengths[3];  // 0 where nothing is folded
  Word strides[3];
  Word real_radix;
  // An edge bin, the first or middle one along the last axis, has its mirror image in the lower half too. That needs
  // care only if the real digit is of another axis: otherwise both have a digit that is its own mirror image.
  Word pairs_edges;
  Word whole;  // whether a filter's expression has the upper half too, which makes every bin an edge bin
  Word reach;  // the largest frequency along the last axis that a butterfly's first point has
  // Whether only the rows are folded, though later stages go on to other axes. The tile then takes the conjugates.
  Word rows_only;
};

// What the planner knows of an expression. The sizes are a point's.
struct Workload {
  Word leading_bytes;  // of the array whose strides the stages follow. 0 where there is no expression
  Word mapped;         // whether that array has indices
  Word row;            // if not 0, they keep each signal to so many neighbouring elements
  Word halvings;       // of the points, down to those that have an element there
  Word loaded_bytes;   // of the other arrays
  Word moved_bytes;    // of those, loaded or stored, what L2 cannot keep for another signal
  Word instructions;
};

// How elements lie in memory, and how they are cached.
struct Storage {
  Word global;
  Word real;
  Word element;
  Word streams;  // nothing will read these lines again
  Word recurs;   // if not 0, about so many points read each element, so L1 should keep them
};

// What a stage reads or writes. Its constant strides are in the stage's loops, and those that are arguments in the
// Scatter. With an expression, the arrays that it names take the place of those.
struct Operand : Storage {
  Word base;    // in elements
  Word remote;  // if not 0, the points lie in the blocks of the cluster, so many in each
  Scattered scattered;
  Word places;    // if not 0, the signal fills so many places of a convolution's window
  Word permuted;  // it is the tile, and a table says where each value of a large prime digit lies
  // If not 0, the stage is of Rader's window and the operand is not. From this entry on, that table says which value of
  // the prime digit lies at each place.
  Word looked_up;
  Folding folding;
  Word lower_bins;  // if not 0, it is the tile between whole rows and other axes, and a row's later bins are conjugated
  Word outermost;   // it is the caller's data, so direction and scale apply
  Word conjugates;  // it ends the way back from a convolution's spectrum, which runs on conjugates
  Word chirped;     // a window's places are weighted
  Word real_length;  // if those are the half spectrum of so many real points, whose edges are real
  Workload expression;

  [[nodiscard]] HOST_DEVICE constexpr bool windowed() const { return places > 0; }
  [[nodiscard]] HOST_DEVICE constexpr bool folded() const { return folding.lengths[2] > 0; }
  [[nodiscard]] HOST_DEVICE constexpr bool expressed() const { return expression.leading_bytes > 0; }
};

namespace operation {
enum : std::uint8_t { transform, from_reals, to_reals, convolve };
}
namespace twiddles {
enum : std::uint8_t { none, after, before };
}

struct Stage {
  Word radix;
  Word operation;
  Word twiddles;
  Word period;      // the angle of a whole turn
  Word turn[2];     // if a stage of radix 1 has twiddles: the halves of one step's Angle
  Word tile_angle;  // whether the tile's own angle counts
  Word recomputes;  // its twiddles, which the compiler would keep from the way down, in registers that it lacks
  Word together;    // butterflies that a thread loads before it computes any
  Word slab;        // from one of those to the next. The threads take so many, in rounds
  Word blocks;      // of the cluster that share the butterflies, or 1
  Word senders;     // where it sends: the butterflies of the whole cluster
  Word wide;        // whether sums need 64 bits
  Word zero_slot;   // in Rader's window: from its start to the prime digit's point 0
  Word stretch;     // if it only copies one stretch of memory as it lies: the bytes
  // Where points rest in f16: the product of the radices up to their last rest, and up to this stage's. 0 for none.
  Word rested_after;
  Word rests_after;
  Operand source;
  Operand sink;
  Operand filter;  // of a convolution. Without an expression, it is a table in the order of its use
  Loop point;      // over the points of one butterfly
  Loop block;      // over the blocks of a cluster, where each has its own butterflies in this stage
  Word butterflies;
  Word loop_count;
  Loop loops[max_loops];  // over the butterflies. The first runs along neighbouring threads
};

// One trip of all the data through the blocks.
struct Pass {
  Word stage_count;
  Stage stages[max_stages];
  Word bounded[bounds];
  Word prefetches;        // the source of a later tile, into L2
  Word whole_signals;     // of a tile, if it holds a run of those and may prefetch for its expressions
  Word prefetch_bytes;    // if that is one stretch of memory
  Word tiles;             // of a group, where several passes share the launch
  Word descending_tiles;  // if not 0, it may run down through memory in steps of so many: a group's or a cluster's
  // Each run of so many tiles goes first, last, second and so on. A folded tile shares sectors with its mirror
  // image, and they are then still in L2.
  Word mirrored_tiles;
  Word grid_count;
  Loop grid[max_loops];  // over the tiles. The last has no count, so that one kernel serves every batch
};

struct Program {
  Word double_precision;
  Word threads;
  Word resident_blocks;
  Word cluster_blocks;
  Word ring_bytes;  // of a slot in the ring between the passes. 0 if they meet in the output
  Word discards;
  Word sums;  // whether a block takes several tiles in rounds, and adds up their results
  Word pass_count;
  Pass passes[max_passes];
};

struct PassArguments {
  const void* source;
  void* sink;
  Word limits[bounds];
  Word lag;             // in tiles of its own
  unsigned first_tile;  // if not 0, the pass descends from the step that starts here
  const void* chirp_in;
  const void* chirp_out;
  const void* filter;
  const std::uint16_t* slots;
};

// What changes between the launches of one kernel. Most kernels need only the start, which one fetch of constants
// brings.
struct Arguments {
  // The transform is always forward. Conjugating both ends makes it the inverse.
  float sign;
  float scale_f32;
  double scale;
  PassArguments passes[max_passes];
  const char* source_end;  // of what may be prefetched as a stretch
  unsigned prefetch_lead;  // in blocks
  unsigned groups;
  unsigned slots;
  unsigned* counters;
  unsigned tiles;
  unsigned first_signal;  // of the share
  bool divides;           // whether points that rest in f16 are divided by their radices
  Scatter scatter;
};

struct FusedArguments : Arguments {
  ExpressionArguments expressions;
};

}  // namespace onetrip
