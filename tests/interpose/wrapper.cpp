// Another tool's preloaded wrapper of cuFFT. WRAPPED names the library to open, or it takes the next one.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

extern "C" int cufftExecC2C(int plan, void* input, void* output, int direction) {
  static const auto wrapped = [] {
    const char* path = std::getenv("WRAPPED");
    return reinterpret_cast<decltype(&cufftExecC2C)>(
        dlsym(path != nullptr ? dlopen(path, RTLD_LAZY) : RTLD_NEXT, "cufftExecC2C"));
  }();
  const int status = wrapped(plan, input, output, direction);
  // Afterwards, so that the call is no jump, and comes from this library.
  std::puts("wrapped");
  return status;
}
