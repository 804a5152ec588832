// Turns chains into machine code, through the cache.
#pragma once

#include <optional>
#include <string>

#include "onetrip/fusion/chain.hpp"

namespace onetrip {

struct CompiledChain {
  Chain chain;
  std::vector<std::string> code;  // of each launch of each link
};

// On all cores, where the chain has several kernels that the cache lacks.
CompiledChain compiled(Chain chain, const Card& card);

// Only if the cache has all of them.
std::optional<CompiledChain> cached(Chain chain, const Card& card);

}  // namespace onetrip
