// Expressions as the library keeps them, and where their loads and stores reach.
#pragma once

#include <optional>
#include <string>

#include "onetrip/onetrip.h"
#include "onetrip/planner/transform.hpp"

namespace onetrip {

// A number for each transformed axis, and from `first_batch` on for each batch axis.
inline constexpr int first_batch = ONETRIP_MAX_RANK;
inline constexpr int all_axes = first_batch + ONETRIP_MAX_BATCH_RANK;
using PerAxis = std::array<Word, all_axes>;

// These three are those of onetrip.h.
struct Form {
  Word start = 0;
  PerAxis steps{};
};

struct Index {
  Form position;
  onetrip_boundary boundary = ONETRIP_ZERO;
  Word length = 1;
  Word stride = 0;
  Word period = 1;

  [[nodiscard]] bool ends_early() const { return boundary == ONETRIP_ZERO || length < period; }
};

struct Access {
  static constexpr int workspace = -1;
  static constexpr int resting = -2;  // the part of it that outlasts a share: see walls.hpp

  int array = workspace;  // the caller's, by its number
  onetrip_element element = ONETRIP_FLOAT32;
  bool real = false;
  Form offset{};
  std::vector<Index> indices{};
  // If not 0, the planner is told this stride for the first axis: the points fill it, though not in order.
  Word filled_stride = 0;
  Word row = 0;  // as in Workload

  [[nodiscard]] Word bytes() const;
  // From one point's element to the next along each axis, where no boundary is near.
  [[nodiscard]] PerAxis strides() const;
  [[nodiscard]] bool moves_along(int axis) const;
  // The lowest byte that it touches, and past the highest, counted from its array's pointer.
  [[nodiscard]] std::pair<Word, Word> span(const PerAxis& counts) const;
  // Why two points may have one element, if they may.
  [[nodiscard]] std::optional<std::string> overlap(const PerAxis& counts) const;
};

struct Node {
  int code = given;
  bool real = false;
  std::array<int, 3> operands{};
  double constant = 0;
  int scalar = 0;
  Access access{};
  Word round_bytes = 0;  // of partial sums

  [[nodiscard]] bool stores() const { return code == ONETRIP_STORE || code == ONETRIP_STORE_SUM; }
  [[nodiscard]] bool accesses() const { return code == ONETRIP_LOAD || stores(); }
};

// One that follows a transform starts with `given`, and one that a transform follows ends with ONETRIP_TRANSFORM.
using Expression = std::vector<Node>;
using Expressions = std::array<Expression, part::count>;

int operand_count(int code);

// All that a plain end does.
Expression loading(const Access& access);
Expression storing(const Access& access);
// With that array in the place of the transform that it follows, or that follows it.
Expression starting_from(const Access& access, Expression expression);
Expression ending_in(const Access& access, Expression expression);

// The array of an expression that only loads it or only stores it, or null. A plain one has no indices.
const Access* only_array(const Expression& expression, bool real);
const Access* plain_array(const Expression& expression, bool real);

std::vector<Form*> forms_of(Expressions& expressions);

// The points or bins that a part's expression runs on.
PerAxis counts_of(const Transform& transform, int part);
std::pair<Word, Word> range_of(const Form& form, const PerAxis& counts);

// The largest array, whose layout the kernel follows. After a transform it is one that is stored. It may be null.
const Node* leader_of(const Expression& expression, const PerAxis& counts, int part);

// Gives the transform's axes the strides of the expressions' leading arrays.
void follow_leaders(Transform& transform, const Expressions& expressions);

}  // namespace onetrip
