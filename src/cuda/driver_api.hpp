// The Driver API, found at run time: linking it would keep the program from starting without a driver.
#pragma once

namespace cufft_bench::cuda {

// Throws std::runtime_error if the driver or that function is absent.
void* driver_symbol(const char* name);

}  // namespace cufft_bench::cuda

// That function of cuda.h, looked up once for each place that names it.
#define CUDA_DRIVER_FUNCTION(name)                                                                               \
  ([] {                                                                                                          \
    static const auto function = reinterpret_cast<decltype(&(name))>(::cufft_bench::cuda::driver_symbol(#name)); \
    return function;                                                                                             \
  }())
