// A job as links, each a transform or pointwise work, that hand their results on through the workspace. No CUDA is
// called. The engine needs one link for most jobs. The general kernel has no expressions, so each is a link there.
#pragma once

#include <functional>
#include <memory>
#include <variant>

#include "onetrip/fusion/tables.hpp"
#include "onetrip/general/steps.hpp"
#include "onetrip/kernels/pointwise.hpp"
#include "onetrip/planner/route.hpp"

namespace onetrip {

struct Pointwise {
  Word length = 1;  // these three as in PointwiseArguments
  Word results = 1;
  Word signals = 1;
  bool wide = false;
};

struct Link {
  Transform transform;  // of pointwise work, only the precision counts
  std::variant<Pointwise, general::Steps, Route> kernels;
  std::shared_ptr<const ExpressionTables> expressions{};  // null for a plain transform
  // Of a transform.
  Origin input{};
  Origin output{};
  bool returns = false;  // it is the way back, and has the other sign
  bool scales = false;
  // A route that rests in f16 is followed by a link that stands in for it, where the scale does not suit that.
  enum class Scales : std::uint8_t { all, for_f16, others } takes = Scales::all;
  Word workspace_at = 0;
  // Of a job with walls, as in Leg.
  bool starts_leg = false;
  bool follows_direction = true;
  double gain = 1;
};

// For a kernel whose threads take so many points each.
TabledArguments pointwise_arguments(const Link& link, const Execution& execution, int points);

struct Chain : Shares<Link> {
  bool general = true;  // whether it takes only kernels that are built ahead
  Word resting_at = 0;

  // Calls `visit(link, number, execution)` for each link in order. `number` counts the links of all shares.
  void for_each_link(Call call, const std::function<void(const Link&, std::size_t, const Execution&)>& visit) const;
};

Chain general_chain(const Job& job, const Card& card);

// Nothing if `find` has no route for one of its transforms.
using FindRoute = std::function<std::optional<Route>(const Transform&)>;
std::optional<Chain> engine_chain(const Job& job, const FindRoute& find);

// The one that the engine's chain starts with. A pointwise job has its own.
Transform first_transform(const Job& job);

// The links' own descriptions, where "p" is pointwise work and "s" a sum.
std::string describe(const Chain& chain);

}  // namespace onetrip
