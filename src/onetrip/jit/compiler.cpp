#include "onetrip/jit/compiler.hpp"

#include <dlfcn.h>
#include <sched.h>

#include <atomic>
#include <cstring>
#include <future>
#include <memory>
#include <vector>

#include "onetrip/failure.hpp"
#include "onetrip/jit/cache.hpp"
#include "onetrip/jit/sources.hpp"

namespace onetrip {
namespace {

// The few functions of NVRTC that are used. Each returns 0 on success.
class Nvrtc {
 public:
  using Unit = struct Opaque*;

  Nvrtc() {
    const char* chosen = std::getenv("ONETRIP_NVRTC");
    library_ = dlopen(chosen != nullptr ? chosen : ONETRIP_NVRTC_NAME, RTLD_LAZY);
    if (library_ == nullptr && chosen == nullptr)
      library_ = dlopen(ONETRIP_NVRTC_FOLDER "/" ONETRIP_NVRTC_NAME, RTLD_LAZY);
    if (library_ == nullptr) {
      throw Failure(ONETRIP_UNSUPPORTED, "this transform needs a kernel that NVRTC compiles, and ",
                    chosen != nullptr ? chosen : ONETRIP_NVRTC_NAME,
                    " was not found; put it on LD_LIBRARY_PATH, or name it in ONETRIP_NVRTC");
    }
    int major = 0;
    int minor = 0;
    call("nvrtcVersion", &major, &minor);
    version_ = text_of(major, '.', minor);
  }

  [[nodiscard]] const std::string& version() const { return version_; }

  [[nodiscard]] std::string compile(const std::vector<std::string>& options) const {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const SourceFile& file : kernel_sources().subspan(1)) {
      names.push_back(file.name);
      texts.push_back(file.text);
    }
    Unit unit = nullptr;
    const SourceFile& main = kernel_sources().front();
    call("nvrtcCreateProgram", &unit, main.text, main.name, static_cast<int>(names.size()), texts.data(), names.data());
    const auto destroy = [this](Unit* made) { call("nvrtcDestroyProgram", made); };
    const std::unique_ptr<Unit, decltype(destroy)> owner(&unit, destroy);

    std::vector<const char*> words;
    words.reserve(options.size());
    for (const std::string& option : options) words.push_back(option.c_str());
    const int status = call("nvrtcCompileProgram", unit, static_cast<int>(words.size()), words.data());
    constexpr int invalid_option = 5;
    if (status != 0) {
      throw Failure(status == invalid_option ? ONETRIP_UNSUPPORTED : ONETRIP_INTERNAL_ERROR, "NVRTC ", version_,
                    " failed with ", options.front(), ": ", fetch("nvrtcGetProgramLog", unit));
    }
    return fetch("nvrtcGetCUBIN", unit);
  }

 private:
  template <class... Parameters>
  int call(const std::string& name, Parameters... arguments) const {
    void* function = dlsym(library_, name.c_str());
    if (function == nullptr) throw Failure(ONETRIP_UNSUPPORTED, "the NVRTC library has no ", name);
    return reinterpret_cast<int (*)(Parameters...)>(function)(arguments...);
  }

  std::string fetch(const std::string& getter, Unit unit) const {
    std::size_t size = 0;
    call(getter + "Size", unit, &size);
    std::string bytes(size, '\0');
    call(getter, unit, bytes.data());
    return bytes;
  }

  void* library_;
  std::string version_;
};

// C++ fills nested aggregates from a flat list, and with zeros once that ends.
std::string initialiser_of(const Program& program) {
  std::vector<Word> words(sizeof program / sizeof(Word));
  std::memcpy(words.data(), &program, sizeof program);
  while (words.back() == 0) words.pop_back();
  std::string list;
  for (const Word word : words) list += std::to_string(word) + ',';
  return list;
}

const std::string& sources_digest() {
  static const std::string all = [] {
    std::string texts;
    for (const SourceFile& file : kernel_sources()) texts += file.text;
    return digest(texts);
  }();
  return all;
}

}  // namespace

std::string machine_code(const Program& program, Word architecture) {
  static const Nvrtc nvrtc;
  const std::vector<std::string> options{text_of("--gpu-architecture=sm_", architecture), "--std=c++17",
                                         "--device-as-default-execution-space",
                                         "-DONETRIP_PROGRAM=" + initialiser_of(program)};
  std::string key = "kernel " + sources_digest() + nvrtc.version();
  for (const std::string& option : options) key += option;

  const Cache cache = Cache::from_environment();
  if (auto code = cache.find(key)) return std::move(*code);
  std::string code = nvrtc.compile(options);
  cache.store(key, code);
  return code;
}

void on_all_cores(std::size_t count, const std::function<void(std::size_t)>& job) {
  cpu_set_t allowed;
  const std::size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    std::exception_ptr first;
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        job(index);
      } catch (...) {
        if (!first) first = std::current_exception();
      }
    }
    if (first) std::rethrow_exception(first);
  };
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min(cores, count)) others.push_back(std::async(std::launch::async, work));
  work();
  for (auto& other : others) other.get();
}

}  // namespace onetrip
