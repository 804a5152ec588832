// A Machine that uses the Driver API alone, with kernels from PTX.
#pragma once

#include <string>
#include <vector>

#include "textbook/kernels.hpp"
#include "textbook/machine.hpp"

namespace cufft_bench {

struct Ptx {
  std::string file;  // empty for our own
  std::string text;
};

// That of kernels.cu.
Ptx embedded_ptx();

// Only the `needed` steps may be used. Throws UsageError if the PTX does not load, or lacks one of them.
std::unique_ptr<Machine> make_driver_machine(const Ptx& ptx, Precision precision,
                                             const std::vector<TextbookKernel>& needed);

}  // namespace cufft_bench
