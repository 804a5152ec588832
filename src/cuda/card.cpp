#include "cuda/card.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "cuda/check.hpp"

namespace cufft_bench::cuda {
namespace {

void require_usable(cudaError_t status) {
  if (status == cudaSuccess) return;
  int driver = 0;
  cudaDriverGetVersion(&driver);
  throw UsageError(fmt::format("no usable CUDA device: {}; --device=cpu measures on the CPU",
                               driver == 0 ? "no NVIDIA driver is installed" : cudaGetErrorString(status)));
}

int current_ordinal() {
  int ordinal = 0;
  CUDA_CHECK(cudaGetDevice(&ordinal));
  return ordinal;
}

}  // namespace

void select_card(int ordinal) {
  int count = 0;
  require_usable(cudaGetDeviceCount(&count));
  if (ordinal >= count) {
    throw UsageError(fmt::format("--device={} is not there; the ordinals here are 0 to {}", ordinal, count - 1));
  }
  require_usable(cudaSetDevice(ordinal));
}

int attribute(cudaDeviceAttr which) {
  int value = 0;
  CUDA_CHECK(cudaDeviceGetAttribute(&value, which, current_ordinal()));
  return value;
}

cudaDeviceProp properties() {
  cudaDeviceProp all{};
  CUDA_CHECK(cudaGetDeviceProperties(&all, current_ordinal()));
  return all;
}

}  // namespace cufft_bench::cuda
