// Cards that kernels can be compiled for without one at hand. The planner itself never sees a name.
#pragma once

#include <string_view>

#include "onetrip/planner/transform.hpp"

namespace onetrip {

// Throws a Failure that lists the names.
Card card_named(std::string_view name);

// Without what only newer cards have.
Card plain_form(Card card);

}  // namespace onetrip
