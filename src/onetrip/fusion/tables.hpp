// Expressions as a kernel takes them: a table that does not depend on the batch, and arguments.
#pragma once

#include "onetrip/fusion/job.hpp"

namespace onetrip {

// An address, or a Form's start, as each execution works it out.
struct Origin {
  std::optional<int> array;  // as in Access
  Word start = 0;
  Word step = 0;  // along the first batch axis, of which an execution may do one share at a time

  static Origin of(const Access& access);
  [[nodiscard]] Word at(const Call& call, Word first_signal) const;
};

// Some axes, the outermost first, each with its count.
using Numbering = std::vector<std::pair<int, Word>>;

// With one axis for each run of them that every form takes as one.
Numbering merged(const Numbering& numbering, const Expressions& expressions);

struct ExpressionTables {
  // `axes` give a point's coordinates, and `numbering` its signal. With `loads_ahead`, the first load is given.
  ExpressionTables(const Expressions& expressions, Numbering axes, const Numbering& numbering, bool doubles,
                   bool loads_ahead);

  // For a kernel whose tiles hold whole signals: the later loads that stream, and whose signals have no gaps.
  void add_stretches(const Transform& transform);
  void set_arguments(ExpressionArguments& arguments, const Call& call, Word first_signal) const;

  ExpressionTable table{};
  ExpressionArguments arguments{};
  int terms = 0;

 private:
  void add_form(const Form& form, Word unit, const Origin& origin, FormShape shape);
  void add_access(const Access& access, Operation& operation);
  void add(const Expression& expression, int part, const Node* loaded_ahead);
  void set_number(Number& number, double value) const;

  Numbering axes_;
  Numbering numbering_;
  bool doubles_;
  bool transforms_;                           // so that the kernel is one for these counts of `axes_` anyway
  std::vector<Origin> origins_;               // of each form
  std::vector<std::pair<int, int>> scalars_;  // each operation that is one, and its number
};

// What the planner is told of an expression.
Workload workload_of(const Expression& expression, const PerAxis& counts, int part);

// Whether 32 bits cannot hold an index, or an offset along those axes.
bool needs_wide_indices(const Expression& expression, const PerAxis& counts, const Numbering& axes);

}  // namespace onetrip
