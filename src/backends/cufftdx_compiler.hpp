// Compiles cufftdx_kernels.cuh. That takes ten seconds or so for each size, and lasts as long as the process.
#pragma once

#include <string>
#include <vector>

#include "core/problem.hpp"

namespace cufft_bench {

// Every variant of one problem's kernel, for the current card.
struct CufftdxKernels {
  struct Variant {
    std::string kernel;  // these two are symbols of the cubin
    std::string launch;
    bool folded = false;
  };
  std::vector<Variant> variants;
  std::string cubin;
};

CufftdxKernels cufftdx_kernels(const Problem& problem);

// Ahead of that, on all cores. It leaves any fault for that function to meet and report.
void compile_cufftdx_kernels(const std::vector<Problem>& problems);

std::string cufftdx_version();

}  // namespace cufft_bench
