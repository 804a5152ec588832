// A caller's list of operations, checked and typed.
#pragma once

#include "onetrip/fusion/job.hpp"

namespace onetrip {

// Gives the job its expressions and its course. Its transform has the lengths and the kind.
void add_fusion(Job& job, const onetrip_fusion& fusion);

}  // namespace onetrip
