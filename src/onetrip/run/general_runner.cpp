// Runs the steps of the general kernel.
#include "onetrip/general/kernel.hpp"
#include "onetrip/general/steps.hpp"
#include "onetrip/run/window_tables.hpp"

namespace onetrip {
namespace {

class GeneralRunner final : public Runner {
 public:
  GeneralRunner(const Transform& transform, const Card& card, Taps taps)
      : steps_(general::steps_of(transform, card)), point_bytes_(transform.point_bytes()) {
    kernels.emplace_back(general::kernel_for(transform.precision == Precision::f64),
                         BlockShape{.shared_bytes = card.shared_bytes_per_block});
    if (!taps.empty()) response_ = make_response(transform, general::window_of(transform), taps, tables);
  }

  [[nodiscard]] Word workspace_bytes() const override { return steps_.workspace_bytes; }
  [[nodiscard]] std::string description() const override { return general::describe(steps_); }

  void enqueue(const Execution& execution, cudaStream_t stream) const override {
    steps_.for_each_launch(execution, [&](const general::StepLaunch& launch, std::size_t /*number*/, Execution own) {
      if (response_ != nullptr) own.spectra = response_;
      const general::Step step = bound(launch, own, point_bytes_);
      kernels.front().launch(launch.blocks, {launch.size.threads, launch.size.shared_bytes}, &step, own, stream);
    });
  }

 private:
  general::Steps steps_;
  int point_bytes_;
  const void* response_ = nullptr;
};

}  // namespace

std::unique_ptr<Runner> run_general(const Transform& transform, const Card& card, Taps taps) {
  return std::make_unique<GeneralRunner>(transform, card, taps);
}

}  // namespace onetrip
