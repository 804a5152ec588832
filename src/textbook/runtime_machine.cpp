#include "cuda/check.hpp"
#include "cuda/memory_space.hpp"
#include "textbook/card_machine.hpp"

namespace cufft_bench {
namespace {

class RuntimeMachine final : public CardMachine {
 public:
  explicit RuntimeMachine(Precision precision) : CardMachine(memory_of(DeviceKind::cuda)), precision_(precision) {}

 private:
  void launch(TextbookKernel kernel, unsigned blocks, void** parameters, StreamHandle stream) const override {
    CUDA_CHECK(cudaLaunchKernel(textbook_entry(kernel, precision_), blocks, textbook_block, parameters, 0, stream));
  }

  Precision precision_;
};

}  // namespace

std::unique_ptr<Machine> make_runtime_machine(Precision precision) {
  return std::make_unique<RuntimeMachine>(precision);
}

}  // namespace cufft_bench
