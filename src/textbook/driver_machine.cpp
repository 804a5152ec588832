#include "textbook/driver_machine.hpp"

#include <cuda.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include "core/errors.hpp"
#include "core/parse.hpp"
#include "core/stopwatch.hpp"
#include "cuda/driver_api.hpp"
#include "textbook/card_machine.hpp"
#include "textbook/ptx_signature.hpp"

asm(".pushsection .rodata\n"
    ".local textbook_ptx\n"
    "textbook_ptx: .incbin \"" TEXTBOOK_PTX_FILE
    "\"\n"
    ".byte 0\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char textbook_ptx[];

namespace cufft_bench {
namespace {

std::string error_text(CUresult status) {
  const char* text = "unknown error";
  CUDA_DRIVER_FUNCTION(cuGetErrorString)(status, &text);
  return text != nullptr ? text : "unknown error";
}

void check(CUresult status, std::string_view call) {
  if (status != CUDA_SUCCESS) throw std::runtime_error(fmt::format("{} failed: {}", call, error_text(status)));
}

CUdeviceptr address_of(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

Memory allocate(std::size_t bytes) {
  CUdeviceptr address = 0;
  const CUresult status = CUDA_DRIVER_FUNCTION(cuMemAlloc_v2)(&address, bytes);
  if (status == CUDA_ERROR_OUT_OF_MEMORY)
    throw OutOfMemory(fmt::format("cannot allocate {} on the card", format_bytes(bytes)));
  check(status, "cuMemAlloc");
  return {std::bit_cast<void*>(address), [](void* block) { CUDA_DRIVER_FUNCTION(cuMemFree_v2)(address_of(block)); }};
}

void transfer(void* to, const void* from, std::size_t bytes) {
  check(CUDA_DRIVER_FUNCTION(cuMemcpy)(address_of(to), address_of(from), bytes), "cuMemcpy");
}

CUmodule load_module(const Ptx& ptx) {
  std::array<char, 4096> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values{log.data(), std::bit_cast<void*>(log.size() - 1)};
  CUmodule module = nullptr;
  const CUresult status = CUDA_DRIVER_FUNCTION(cuModuleLoadDataEx)(&module, ptx.text.c_str(), options.size(),
                                                                   options.data(), values.data());
  if (status == CUDA_SUCCESS) return module;
  if (status == CUDA_ERROR_OUT_OF_MEMORY) throw OutOfMemory("the card has no memory left for a PTX module");
  if (status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION && ptx.file.empty()) {
    throw Unsupported("loading PTX takes a driver as new as the toolkit of this build");
  }
  throw UsageError(fmt::format("{}: the PTX does not load: {}{}{}", ptx.file.empty() ? "textbook.ptx" : ptx.file,
                               error_text(status), log.front() == 0 ? "" : "\n", log.data()));
}

// A launch would read past our parameters for a kernel that declares more.
void require_signature(TextbookKernel kernel, const std::string& name, const Ptx& ptx) {
  using Sizes = std::vector<std::size_t>;
  const Sizes expected = kernel == TextbookKernel::bit_reversal ? Sizes{8, 8, 4, 8}
                         : kernel == TextbookKernel::multiply   ? Sizes{8, 8, 8, 8}
                                                                : Sizes{8, 8, 4, 4, 8};
  const Sizes found = parameter_sizes(ptx.text, name).value_or(Sizes{});
  if (found != expected) {
    throw UsageError(fmt::format("{}: {} has parameters of ({}) bytes, and must have ({})", ptx.file, name,
                                 fmt::join(found, ", "), fmt::join(expected, ", ")));
  }
}

class DriverMachine final : public CardMachine {
 public:
  DriverMachine(const Ptx& ptx, Precision precision, const std::vector<TextbookKernel>& needed)
      : CardMachine({allocate, transfer}) {
    const Stopwatch loading;
    module_.reset(load_module(ptx));
    for (const TextbookKernel kernel : needed) {
      const std::string name = fmt::format("{}_{}", word(kernel), word(precision));
      CUfunction& function = functions_.at(static_cast<std::size_t>(kernel));
      if (CUDA_DRIVER_FUNCTION(cuModuleGetFunction)(&function, module_.get(), name.c_str()) != CUDA_SUCCESS) {
        throw UsageError(fmt::format("{}: it has no kernel {}; declare that extern \"C\"", ptx.file, name));
      }
      if (!ptx.file.empty()) require_signature(kernel, name, ptx);
    }
    module_seconds_ = loading.seconds();
  }

  [[nodiscard]] std::optional<double> module_seconds() const override { return module_seconds_; }

 private:
  void launch(TextbookKernel kernel, unsigned blocks, void** parameters, StreamHandle stream) const override {
    check(CUDA_DRIVER_FUNCTION(cuLaunchKernel)(functions_.at(static_cast<std::size_t>(kernel)), blocks, 1, 1,
                                               textbook_block, 1, 1, 0, stream, parameters, nullptr),
          "cuLaunchKernel");
  }

  std::unique_ptr<CUmod_st, CUresult (*)(CUmodule)> module_{nullptr, CUDA_DRIVER_FUNCTION(cuModuleUnload)};
  std::array<CUfunction, words_for(TextbookKernel{}).size()> functions_{};
  double module_seconds_ = 0;
};

}  // namespace

Ptx embedded_ptx() { return {"", textbook_ptx}; }

std::unique_ptr<Machine> make_driver_machine(const Ptx& ptx, Precision precision,
                                             const std::vector<TextbookKernel>& needed) {
  return std::make_unique<DriverMachine>(ptx, precision, needed);
}

}  // namespace cufft_bench
