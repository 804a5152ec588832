// CUDA source that a back end compiles while it plans.
#pragma once

#include <dlfcn.h>
#include <fmt/format.h>
#include <nvrtc.h>

#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/problem.hpp"

namespace cufft_bench {

class NvrtcProgram {
 public:
  // The source sees the problem as REAL, POINT, LENGTH and HOP. Those are constants, since a division by a variable
  // would slow every load. `names` are instances of its templates.
  NvrtcProgram(const char* source, const Problem& problem, std::vector<std::string> options,
               const std::vector<std::string>& names = {}) {
    const char* real = problem.precision == Precision::f32 ? "float" : "double";
    options.insert(options.end(), {fmt::format("-DREAL={}", real), fmt::format("-DPOINT={}2", real),
                                   fmt::format("-DLENGTH={}ULL", problem.length()),
                                   fmt::format("-DHOP={}ULL", problem.input().distance)});
    std::vector<const char*> pointers;
    pointers.reserve(options.size());
    for (const std::string& option : options) pointers.push_back(option.c_str());

    load_builtins();
    nvrtcProgram program = nullptr;
    check(nvrtcCreateProgram(&program, source, "source.cu", 0, nullptr, nullptr));
    program_.reset(program);
    for (const std::string& name : names) check(nvrtcAddNameExpression(program, name.c_str()));
    const nvrtcResult status = nvrtcCompileProgram(program, static_cast<int>(pointers.size()), pointers.data());
    if (status != NVRTC_SUCCESS) check(status, ": " + text(nvrtcGetProgramLogSize, nvrtcGetProgramLog));
  }

  [[nodiscard]] std::string lto_code() const { return text(nvrtcGetLTOIRSize, nvrtcGetLTOIR); }
  [[nodiscard]] std::string cubin() const { return text(nvrtcGetCUBINSize, nvrtcGetCUBIN); }

  [[nodiscard]] std::string symbol_of(const std::string& name) const {
    const char* symbol = nullptr;
    check(nvrtcGetLoweredName(program_.get(), name.c_str(), &symbol));
    return symbol;
  }

 private:
  // The NVRTC of NVIDIA's wheel does not find this part of itself, which lies beside it.
  static void load_builtins() {
    int major = 0;
    int minor = 0;
    check(nvrtcVersion(&major, &minor));
    Dl_info where{};
    dladdr(dlsym(RTLD_DEFAULT, "nvrtcVersion"), &where);
    const auto name = fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
    dlopen(std::filesystem::path(where.dli_fname).replace_filename(name).c_str(), RTLD_LAZY);
  }

  static void check(nvrtcResult status, std::string_view log = "") {
    if (status == NVRTC_SUCCESS) return;
    throw std::runtime_error(fmt::format("NVRTC: {}{:.500}", nvrtcGetErrorString(status), log));
  }

  [[nodiscard]] std::string text(decltype(&nvrtcGetCUBINSize) get_size, decltype(&nvrtcGetCUBIN) get) const {
    std::size_t bytes = 0;
    check(get_size(program_.get(), &bytes));
    std::string contents(bytes, '\0');
    check(get(program_.get(), contents.data()));
    return contents;
  }

  std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, void (*)(nvrtcProgram)> program_{
      nullptr, [](nvrtcProgram program) { nvrtcDestroyProgram(&program); }};
};

}  // namespace cufft_bench
