#include "timing/gate.hpp"

#include "cuda/check.hpp"
#include "cuda/owners.hpp"

namespace cufft_bench {
namespace {

struct Flags {
  int open;
  int timed_out;
};

volatile Flags& flags_in(const Memory& memory) { return *static_cast<volatile Flags*>(memory.get()); }

__global__ void gate_kernel(volatile Flags* flags) {
  constexpr long long patience_cycles = 40'000'000;
  constexpr long long settling_cycles = 20'000;
  const long long closed = clock64();
  while (flags->open == 0) {
    if (clock64() - closed > patience_cycles) {
      flags->timed_out = 1;
      return;
    }
  }
  // The host's last command is still on its way to the card.
  for (const long long opened = clock64(); clock64() - opened < settling_cycles;) {
  }
}

}  // namespace

Gate::Gate() : flags_(cuda::allocate_mapped(sizeof(Flags))) {}

void Gate::close(cudaStream_t stream) {
  flags_in(flags_).open = 0;
  flags_in(flags_).timed_out = 0;
  gate_kernel<<<1, 1, 0, stream>>>(&flags_in(flags_));
  CUDA_CHECK(cudaGetLastError());
}

void Gate::open() { flags_in(flags_).open = 1; }

bool Gate::timed_out() const { return flags_in(flags_).timed_out != 0; }

}  // namespace cufft_bench
