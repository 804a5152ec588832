#include "workloads/convolution/plan.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "textbook/machine.hpp"
#include "workloads/round_trip.hpp"

namespace cufft_bench {
namespace {

class Pipeline final : public RoundTrip {
 public:
  Pipeline(const PlanMaker& transforms, std::unique_ptr<Machine> machine, const Problem& problem,
           const ConvolutionFilter& filter)
      : RoundTrip(transforms, problem),
        problem_(problem),
        machine_(std::move(machine)),
        spectrum_(filter_spectrum(transforms, machine_->memory(), problem, filter)) {}

  [[nodiscard]] std::size_t workspace_bytes() const override {
    return RoundTrip::workspace_bytes() + problem_.input_bytes() / problem_.batch;
  }
  [[nodiscard]] std::optional<double> module_seconds() const override { return machine_->module_seconds(); }

 private:
  void change_spectrum(void* spectrum, StreamHandle stream) override {
    machine_->multiply(spectrum, spectrum_.get(), problem_.length(), problem_.points(), stream);
  }

  Problem problem_;
  std::unique_ptr<Machine> machine_;
  Memory spectrum_;
};

}  // namespace

std::unique_ptr<Plan> plan_convolution(const Backend& backend, const Problem& problem,
                                       const ConvolutionFilter& filter) {
  if (backend.convolve) return backend.convolve(problem, filter);
  return plan_convolution_pipeline(backend.plan, backend.device, problem, filter);
}

std::unique_ptr<Plan> plan_convolution_pipeline(const PlanMaker& transforms, DeviceKind device, const Problem& problem,
                                                const ConvolutionFilter& filter) {
  return plan_convolution_pipeline(transforms, make_machine(device, problem.precision), problem, filter);
}

std::unique_ptr<Plan> plan_convolution_pipeline(const PlanMaker& transforms, std::unique_ptr<Machine> machine,
                                                const Problem& problem, const ConvolutionFilter& filter) {
  require_circular(filter);
  return std::make_unique<Pipeline>(transforms, std::move(machine), problem, filter);
}

void require_circular(const ConvolutionFilter& filter) {
  if (filter.overlap_save) throw Unsupported("overlap-save needs a fused kernel");
}

Memory padded_filter(const Problem& problem, const ConvolutionFilter& filter, double divisor) {
  Memory padded = allocate_host(problem.length() * bytes_per_point(problem.precision));
  with_real_type(problem.precision, [&]<class Real>(Real) {
    std::ranges::transform(filter.taps, static_cast<std::complex<Real>*>(padded.get()),
                           [&](std::complex<double> tap) { return std::complex<Real>(tap / divisor); });
  });
  return padded;
}

Memory filter_spectrum(const PlanMaker& transforms, const MemorySpace& memory, const Problem& problem,
                       const ConvolutionFilter& filter) {
  const Problem single{problem.shape, 1, problem.precision, Direction::forward, Placement::in_place};
  const auto transform = transforms(single);
  const Memory padded = padded_filter(problem, filter, static_cast<double>(problem.length()));
  Memory spectrum = memory.upload(padded.get(), single.input_bytes());
  transform->execute(spectrum.get(), spectrum.get(), nullptr);
  // Waits for the transform, whose plan ends here.
  memory.transfer(padded.get(), spectrum.get(), 1);
  return spectrum;
}

}  // namespace cufft_bench
