#include "onetrip/jit/nvrtc.hpp"

#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <clocale>
#include <filesystem>
#include <memory>

#include "onetrip/failure.hpp"
#include "onetrip/jit/sources.hpp"

namespace onetrip {
namespace {

constexpr int own_cuda = CUDA_VERSION / 1000;

std::string name_for(int cuda) { return text_of("libnvrtc.so.", cuda); }

std::string way_to_nvrtc() {
  if (std::getenv("ONETRIP_NVRTC") != nullptr) return "correct ONETRIP_NVRTC";
  const char* package = own_cuda == 12 ? "nvidia-cuda-nvrtc-cu12" : "nvidia-cuda-nvrtc";
  const int other = own_cuda == 12 ? 13 : 12;
  if (dlopen(name_for(other).c_str(), RTLD_LAZY) != nullptr) {
    return text_of("this onetrip is for CUDA ", own_cuda, " and the NVRTC here is CUDA ", other,
                   "'s, so install the wheel marked +cu", other, ", or the package ", package);
  }
  return text_of("install the package ", package,
                 " beside the wheel, put NVRTC on LD_LIBRARY_PATH, or name it in ONETRIP_NVRTC");
}

// The few functions of NVRTC that are used. Each returns 0 on success.
class Nvrtc {
 public:
  Nvrtc() {
    // By its name alone, it would be whichever a framework has loaded first.
    if (std::getenv("ONETRIP_NVRTC") == nullptr)
      library_ = dlopen((ONETRIP_NVRTC_FOLDER "/" + nvrtc_name()).c_str(), RTLD_LAZY);
    if (library_ == nullptr) library_ = dlopen(nvrtc_name().c_str(), RTLD_LAZY);
    if (library_ == nullptr) {
      throw MissingNvrtc(ONETRIP_UNSUPPORTED, "the fastest kernels need NVRTC, and ", nvrtc_name(), " was not found; ",
                         way_to_nvrtc());
    }
    call("nvrtcVersion", &major_, &minor_);
    // Not every build of NVRTC finds this part of itself.
    Dl_info where{};
    dladdr(dlsym(library_, "nvrtcVersion"), &where);
    const std::filesystem::path own = where.dli_fname;
    dlopen((own.parent_path() / text_of("libnvrtc-builtins.so.", major_, '.', minor_)).c_str(), RTLD_LAZY);
  }

  [[nodiscard]] std::string compile(int architecture, std::vector<std::string> options) const {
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

    const int known = newest_known_up_to(architecture);
    options.push_back(text_of("--gpu-architecture=", known == architecture ? "sm_" : "compute_", known));
    std::vector<const char*> words(options.size());
    std::ranges::transform(options, words.begin(), &std::string::c_str);
    if (call("nvrtcCompileProgram", unit, static_cast<int>(words.size()), words.data()) != 0) {
      throw Failure(ONETRIP_INTERNAL_ERROR, "NVRTC ", major_, '.', minor_, " failed with ", options.back(), ": ",
                    fetch("nvrtcGetProgramLog", unit));
    }
    return fetch(known == architecture ? "nvrtcGetCUBIN" : "nvrtcGetPTX", unit);
  }

 private:
  using Unit = struct Opaque*;

  template <class... Parameters>
  int call(const std::string& name, Parameters... arguments) const {
    void* function = dlsym(library_, name.c_str());
    if (function == nullptr) throw Failure(ONETRIP_UNSUPPORTED, "the NVRTC library has no ", name);
    return reinterpret_cast<int (*)(Parameters...)>(function)(arguments...);
  }

  [[nodiscard]] int newest_known_up_to(int architecture) const {
    int count = 0;
    call("nvrtcGetNumSupportedArchs", &count);
    std::vector<int> known(count);
    call("nvrtcGetSupportedArchs", known.data());
    std::erase_if(known, [&](int one) { return one > architecture; });
    if (known.empty()) {
      throw Failure(ONETRIP_UNSUPPORTED, "NVRTC ", major_, '.', minor_, " is too new for sm_", architecture,
                    architecture >= 70 ? "; install the wheel marked +cu12, or build with CUDA 12" : "");
    }
    return std::ranges::max(known);
  }

  std::string fetch(const std::string& getter, Unit unit) const {
    std::size_t size = 0;
    call(getter + "Size", unit, &size);
    std::string bytes(size, '\0');
    call(getter, unit, bytes.data());
    return bytes;
  }

  void* library_ = nullptr;
  int major_ = 0;
  int minor_ = 0;
};

}  // namespace

std::string nvrtc_name() {
  const char* chosen = std::getenv("ONETRIP_NVRTC");
  return chosen != nullptr ? chosen : name_for(own_cuda);
}

std::string compile_kernel(int architecture, std::vector<std::string> options) {
  // NVRTC 12.2 and 12.4 leave the thread with another locale.
  const auto restore = [](locale_t own) { uselocale(own); };
  const std::unique_ptr<std::remove_pointer_t<locale_t>, decltype(restore)> locale(uselocale(nullptr), restore);
  static const Nvrtc nvrtc;
  return nvrtc.compile(architecture, std::move(options));
}

}  // namespace onetrip
