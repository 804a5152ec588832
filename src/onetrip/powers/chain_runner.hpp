// Runs a Chain on the current card.
#pragma once

#include "onetrip/powers/chains.hpp"
#include "onetrip/run/runner.hpp"

namespace onetrip::powers {

// Null if this card or this build cannot run the chain's kernels.
std::unique_ptr<Runner> run_chain(const Dense& dense, const Chain& chain, const Card& card, Taps taps);

}  // namespace onetrip::powers
