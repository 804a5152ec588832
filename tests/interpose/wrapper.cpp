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
  std::puts("wrapped");
  return wrapped(plan, input, output, direction);
}
