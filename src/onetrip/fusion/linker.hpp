// The links of one share of a job. For the engine, it has no walls.
#pragma once

#include "onetrip/fusion/chain.hpp"

namespace onetrip {

// Without `find`, they take the general kernel. There are none if it has no route for one of them.
std::vector<Link> links_of(const Job& job, const Transform& share, const FindRoute& find, const Card& card,
                           Word& workspace_bytes);

}  // namespace onetrip
