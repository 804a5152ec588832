// The whole program, from arguments to exit status. Tests link it with back ends of their own.
#pragma once

#include <vector>

#include "core/backend.hpp"

namespace cufft_bench {

int run_program(int argc, char** argv, const std::vector<Backend>& backends);

}  // namespace cufft_bench
