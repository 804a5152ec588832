#include "interpose/preload/linking.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <utility>

#include "interpose/preload/objects.hpp"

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

// The cuFFT in whose name dlsym has handed out hooks.
constinit std::atomic<const char*> looked_up_cufft;

// Another wrapper of cuFFT leads to us, if it is loaded before us or if we have called it. We must not lead back.
void* if_onward(void* function) {
  return function != nullptr && follows_this_object(function) && !RealFunction::is_running(function) ? function
                                                                                                     : nullptr;
}

// Searches a loaded object and what it links. The handle stays open, so that the function is never unloaded.
void* find_in(const char* object, const char* name) {
  void* handle = object != nullptr ? dlopen(object, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  return handle != nullptr ? if_onward(real_dlsym()(handle, name)) : nullptr;
}

// A library that was loaded privately also sees what those that loaded it link.
void* find_in_private_scope(const void* caller, const char* name) {
  for (const char* object = object_at(caller).dli_fname; object != nullptr; object = loader_of(object)) {
    if (void* found = find_in(object, name)) return found;
  }
  return nullptr;
}

// PyTorch and JAX load cuFFT privately, where RTLD_NEXT does not reach.
void* search(const char* name, const void* caller) {
  void* found = find_in(object_at(caller).dli_fname, name);
  if (found == nullptr) found = find_in(looked_up_cufft, name);
  if (found == nullptr) found = if_onward(real_dlsym()(RTLD_NEXT, name));
  if (found == nullptr) found = find_in_private_scope(caller, name);
  if (found == nullptr) found = find_in(first_object_named("libcufft.so"), name);
  if (found == nullptr) found = find_in(first_object_named("libcufftMp.so"), name);
  dlerror();
  return found;
}

struct CallSite {
  std::atomic<bool> claimed;
  std::atomic<const void*> caller;  // written last
  const char* name = nullptr;
  void* address = nullptr;
  const void* library = nullptr;
};

constinit std::array<CallSite, 4096> call_sites{};

void* hook_named(const char* name) {
  void* self = dlopen(this_object().dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return self != nullptr ? real_dlsym()(self, name) : nullptr;
}

// What dlsym is to return, or nothing where the real dlsym's answer is right.
[[gnu::noinline]] std::optional<void*> look_up_cufft(void* handle, const char* name, const void* caller) {
  void* const hook = hook_named(name);
  if (hook == nullptr) return std::nullopt;
  void* const found = real_dlsym()(handle, name);
  if (found == hook) {
    if (real_dlsym()(RTLD_NEXT, name) != nullptr) return std::nullopt;
    if (handle == RTLD_DEFAULT && find_in_private_scope(caller, name) != nullptr) return std::nullopt;
    // A program that asks whether cuFFT is loaded must not take us for it. This fails, and sets dlerror.
    return real_dlsym()(RTLD_NEXT, name);
  }
  if (found == nullptr || !follows_this_object(found)) return std::nullopt;
  // We call a wrapper that comes after us, so it gets the real function.
  const void* const next = real_dlsym()(RTLD_NEXT, name);
  dlerror();
  if (next != nullptr && object_at(next).dli_fbase == object_at(caller).dli_fbase) return std::nullopt;
  // A hook cannot tell two libraries' callers apart, so a second library is left alone.
  const char* const library = object_at(found).dli_fname;
  const char* first = nullptr;
  if (looked_up_cufft.compare_exchange_strong(first, library)) find_in(library, name);
  return looked_up_cufft == library ? hook : found;
}

constinit thread_local const RealFunction* innermost = nullptr;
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

RealFunction::RealFunction(const char* name, const void* caller) : outer_(std::exchange(innermost, this)) {
  constexpr std::size_t probes = 64;
  const auto site_at = [&](std::size_t probe) -> CallSite& {
    return call_sites[(reinterpret_cast<std::uintptr_t>(caller) + probe) % call_sites.size()];
  };
  for (std::size_t probe = 0; probe < probes && site_at(probe).claimed; ++probe) {
    if (const CallSite& site = site_at(probe);
        site.caller == caller && site.name == name && !is_running(site.address)) {
      address_ = site.address;
      library_ = site.library;
      return;
    }
  }
  // By one function for all, since a wrapper that comes after us has some of them and not others.
  library_ = object_at(search("cufftCreate", caller)).dli_fbase;
  address_ = search(name, caller);
  for (std::size_t probe = 0; probe < probes && address_ != nullptr; ++probe) {
    if (CallSite& site = site_at(probe); !site.claimed.exchange(true)) {
      site.name = name;
      site.address = address_;
      site.library = library_;
      site.caller = caller;
      break;
    }
  }
}

RealFunction::~RealFunction() { innermost = outer_; }

bool RealFunction::is_running(const void* address) {
  const RealFunction* call = innermost;
  while (call != nullptr && call->address_ != address) call = call->outer_;
  return call != nullptr;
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
  if (of_cufft && handle != RTLD_NEXT) {
    if (const std::optional<void*> answer = look_up_cufft(handle, name, __builtin_return_address(0))) return *answer;
  }
  // It must compile to a jump: RTLD_NEXT and RTLD_DEFAULT depend on the return address.
  return real_dlsym()(handle, name);
}

}  // namespace cufft_bench::interpose
