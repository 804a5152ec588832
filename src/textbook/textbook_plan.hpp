// The textbook radix-2 algorithm. Every step reads and writes all the data, which is what `tuned` avoids.
#pragma once

#include "textbook/machine.hpp"

namespace cufft_bench {

// C2C in one or two dimensions.
std::unique_ptr<Plan> plan_textbook(const Problem& problem, std::unique_ptr<Machine> machine);

inline std::vector<std::string> textbook_families() { return {"C2C", "C2C_2D", "Convolve", "Filter2D"}; }

}  // namespace cufft_bench
