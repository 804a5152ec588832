// Turns routes into machine code, through the cache.
#pragma once

#include <optional>
#include <string>

#include "onetrip/planner/route.hpp"

namespace onetrip {

struct CompiledRoute {
  Route route;
  std::vector<std::string> code;  // of each launch of each share
};

// On all cores, where the route has several kernels that the cache lacks.
CompiledRoute compiled(Route route, const Card& card);

// Only if the cache has all of them.
std::optional<CompiledRoute> cached(Route route, const Card& card);

}  // namespace onetrip
