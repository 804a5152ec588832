#include "cuda/driver_api.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <stdexcept>

namespace cufft_bench::cuda {

void* driver_symbol(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* symbol = driver != nullptr ? dlsym(driver, name) : nullptr;
  if (symbol == nullptr) throw std::runtime_error(fmt::format("the NVIDIA driver has no {}", name));
  return symbol;
}

}  // namespace cufft_bench::cuda
