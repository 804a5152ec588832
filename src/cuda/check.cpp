#include "cuda/check.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"

namespace cufft_bench::cuda {

void check(cudaError_t status, std::string_view call, std::string_view file, int line) {
  if (status == cudaSuccess) return;
  // The runtime remembers the error, and would blame the next case's first launch for it.
  cudaGetLastError();
  const auto message = fmt::format("{} in {} at {}:{}", cudaGetErrorString(status), call.substr(0, call.find('(')),
                                   file.substr(file.rfind('/') + 1), line);
  if (status == cudaErrorMemoryAllocation) throw OutOfMemory(message);
  if (status == cudaErrorNoKernelImageForDevice) {
    throw std::runtime_error(message + "; rebuild on this card, or name it in CMAKE_CUDA_ARCHITECTURES");
  }
  throw std::runtime_error(message);
}

}  // namespace cufft_bench::cuda
