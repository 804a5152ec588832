// CUDA status codes as exceptions that carry the call site.
#pragma once

#include <cuda_runtime_api.h>

#include <string_view>

namespace cufft_bench::cuda {

// Throws OutOfMemory or std::runtime_error unless `status` is success.
void check(cudaError_t status, std::string_view call, std::string_view file, int line);

}  // namespace cufft_bench::cuda

#define CUDA_CHECK(call) ::cufft_bench::cuda::check((call), #call, __FILE__, __LINE__)
