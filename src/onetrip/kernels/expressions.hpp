// A kernel's expressions as data. NVRTC gets the table as a constant. The kernel that is built ahead, and the CPU
// tests, read it at run time.
#pragma once

#include "fftmath/portable.hpp"
#include "onetrip/operations.h"

namespace onetrip {

using Word = std::int64_t;

// The caller's limits, and room for what the library adds.
inline constexpr int max_operations = 52;
inline constexpr int max_forms = 24;
inline constexpr int max_terms = 7;

// Where an expression runs: on the points that a transform takes, on the bins between it and its way back, or on the
// results.
namespace part {
enum : std::uint8_t { before, between, after, count };
}

// exp(-2 pi i a) for a real a within an eighth of 0, at a fraction of the cost of ONETRIP_ROTATION.
inline constexpr int small_turn = ONETRIP_SELECT + 1;
// The value that an expression starts from: a transform's result, or an element that was loaded ahead.
inline constexpr int given = small_turn + 1;

struct Operation {
  std::uint8_t code;
  std::uint8_t operands[3];  // their places in the expression
  bool real_operands[2];
  // Of a load or a store.
  std::uint8_t form;  // its offset's. Those of its indices follow
  std::uint8_t index_count;
  std::uint8_t element;
  bool real;
  bool streams;  // no other point has its element, so L1 need not keep it
};

// A Form is a sum of a point's coordinates times constants, and of its signal's terms times arguments. Term 0 is the
// signal's number, term 1 is that divided by the count of the innermost batch axis, and so on.
struct FormShape {
  std::uint8_t terms;
  std::uint8_t boundary;
  bool ends_early;  // before its period does
  // If not 0, the index only cuts the end of a signal, and its length is at most 2 to this power.
  std::uint8_t length_bits;
};

struct ExpressionTable {
  Word weights[max_forms][3];
  Word stretches[max_forms];  // the bytes of a signal, if a block is to prefetch them for its load
  std::uint8_t first[part::count];
  std::uint8_t count[part::count];
  FormShape forms[max_forms];
  Operation operations[max_operations];
};

// An offset's are in bytes, and start from the array's address.
struct FormArguments {
  Word start;
  Word steps[max_terms];
  Word period;  // of an offset that takes partial sums: the bytes of them all
  Word length;
  Word stride;
};

union Number {
  double f64;
  float f32;
};

struct ExpressionArguments {
  std::uint64_t reciprocals[max_terms];  // of the batch axes' counts, in units of 2^-64
  std::uint64_t counts[max_terms];
  Number numbers[max_operations];
  FormArguments forms[max_forms];
};

}  // namespace onetrip
