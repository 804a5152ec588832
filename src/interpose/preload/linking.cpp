#include "interpose/preload/linking.hpp"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include <atomic>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace cufft_bench::interpose {
namespace {

using Dlsym = void* (*)(void*, const char*);

Dlsym real_dlsym() {
  static constinit std::atomic<Dlsym> known;
  if (const Dlsym found = known) return found;
  // Since 2.34, then the first versions on x86-64 and on Arm.
  for (const char* version : {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"}) {
    if (void* found = dlvsym(RTLD_NEXT, "dlsym", version)) return known = reinterpret_cast<Dlsym>(found);
  }
  std::abort();
}

Dl_info object_at(const void* address) {
  Dl_info info{};
  dladdr(address, &info);
  return info;
}

Dl_info this_object() { return object_at(reinterpret_cast<void*>(&object_at)); }

// Searches a loaded object and what it links. The handle stays open, so that the function is never unloaded.
void* find_in(const char* object, const char* name) {
  void* handle = object != nullptr ? dlopen(object, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  void* found = handle != nullptr ? real_dlsym()(handle, name) : nullptr;
  return found != nullptr && object_at(found).dli_fbase != this_object().dli_fbase ? found : nullptr;
}

const char* any_loaded_cufft() {
  const char* path = nullptr;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* result) {
        if (std::strstr(object->dlpi_name, "libcufft.so") == nullptr) return 0;
        *static_cast<const char**>(result) = object->dlpi_name;
        return 1;
      },
      static_cast<void*>(&path));
  return path;
}

// The cuFFT in whose name dlsym has handed out hooks.
constinit std::atomic<const char*> looked_up_cufft;

// PyTorch and JAX load cuFFT privately, where RTLD_NEXT does not reach.
void* search(const char* name, const void* caller) {
  void* found = find_in(object_at(caller).dli_fname, name);
  if (found == nullptr) found = find_in(looked_up_cufft, name);
  if (found == nullptr) found = real_dlsym()(RTLD_NEXT, name);
  if (found == nullptr) found = find_in(any_loaded_cufft(), name);
  dlerror();
  return found;
}

struct CallSite {
  std::atomic<bool> claimed;
  std::atomic<const void*> caller;  // written last
  const char* name = nullptr;
  RealFunction function;
};

constinit std::array<CallSite, 4096> call_sites{};

void* hook_named(const char* name) {
  void* self = dlopen(this_object().dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return self != nullptr ? real_dlsym()(self, name) : nullptr;
}

[[gnu::noinline]] void* look_up_cufft(void* handle, const char* name) {
  void* const hook = hook_named(name);
  void* const found = real_dlsym()(handle, name);
  if (hook == nullptr || found == nullptr) return found;
  // A program that asks whether cuFFT is loaded must not take us for it.
  if (found == hook) return real_dlsym()(RTLD_NEXT, name) != nullptr ? hook : nullptr;
  // A hook cannot tell two libraries' callers apart, so a second library is left alone.
  const char* const library = object_at(found).dli_fname;
  const char* first = nullptr;
  if (looked_up_cufft.compare_exchange_strong(first, library)) find_in(library, name);
  return looked_up_cufft == library ? hook : found;
}

constinit Listener* loaded_listener = nullptr;

// The module of libNAME.so is libNAME_module.so, beside it.
void load_module() {
  char own[PATH_MAX];
  if (realpath(this_object().dli_fname, own) == nullptr) return std::perror("fftlab: cannot find its own library");
  char path[PATH_MAX + 16];
  std::snprintf(path, sizeof path, "%.*s_module.so", static_cast<int>(std::strlen(own) - std::strlen(".so")), own);
  void* module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  void* entry = module != nullptr ? real_dlsym()(module, "fftlab_listener") : nullptr;
  if (entry == nullptr) {
    std::fprintf(stderr, "fftlab: this process calls cuFFT unseen: %s\n", dlerror());
    return;
  }
  loaded_listener = reinterpret_cast<decltype(&fftlab_listener)>(entry)();
}

}  // namespace

RealFunction real_function(const char* name, const void* caller) {
  constexpr std::size_t probes = 64;
  const auto site_at = [&](std::size_t probe) -> CallSite& {
    return call_sites[(reinterpret_cast<std::uintptr_t>(caller) + probe) % call_sites.size()];
  };
  for (std::size_t probe = 0; probe < probes && site_at(probe).claimed; ++probe) {
    if (const CallSite& site = site_at(probe); site.caller == caller && site.name == name) return site.function;
  }
  void* const address = search(name, caller);
  if (address == nullptr) return {};
  const RealFunction function{address, object_at(address).dli_fbase};
  for (std::size_t probe = 0; probe < probes; ++probe) {
    if (CallSite& site = site_at(probe); !site.claimed.exchange(true)) {
      site.name = name;
      site.function = function;
      site.caller = caller;
      break;
    }
  }
  return function;
}

Listener* listener() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_module);
  return loaded_listener;
}

// JAX and ctypes find cuFFT's functions with this.
extern "C" void* dlsym(void* handle, const char* name) noexcept {
  // Not strncmp: a sanitizer comes here to find that very function.
  const bool of_cufft = (name[0] == 'c' && name[1] == 'u' && name[2] == 'f' && name[3] == 'f') ||
                        (name[0] == '_' && name[1] == '_' && name[2] == 'c' && name[3] == 'u' && name[4] == 'f');
  if (of_cufft && handle != RTLD_NEXT) return look_up_cufft(handle, name);
  // It must compile to a jump: RTLD_NEXT and RTLD_DEFAULT depend on the return address.
  return real_dlsym()(handle, name);
}

}  // namespace cufft_bench::interpose
