// A library that finds cuFFT's functions among those that it can see.
#include <dlfcn.h>

// Not returned, since a jump to dlsym would search on behalf of our caller.
extern "C" bool find(const char* name, void** function) {
  *function = dlsym(RTLD_DEFAULT, name);
  return *function != nullptr;
}
