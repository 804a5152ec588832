// An NVRTC with the faults of real ones: it finds its builtins only if they are loaded, and changes the thread's
// locale.
#include <dlfcn.h>

#include <clocale>
#include <cstring>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int nvrtcVersion(int* major, int* minor) { return *major = 99, *minor = 0; }
int nvrtcGetNumSupportedArchs(int* count) { return *count = 1, 0; }
int nvrtcGetSupportedArchs(int* architectures) { return *architectures = 90, 0; }
int nvrtcCreateProgram() { return 0; }
int nvrtcDestroyProgram() { return 0; }

int nvrtcCompileProgram() {
  static const locale_t own = newlocale(LC_ALL_MASK, "C", nullptr);
  uselocale(own);
  return dlopen("libnvrtc-builtins.so.99.0", RTLD_LAZY) != nullptr ? 0 : 7;
}

int nvrtcGetCUBINSize(void* /*unit*/, std::size_t* size) { return *size = 4, 0; }
int nvrtcGetCUBIN(void* /*unit*/, char* code) { return std::memcpy(code, "code", 4), 0; }
}
// NOLINTEND(readability-identifier-naming)
