#include "workloads/workload.hpp"

#include "verify/host_fft.hpp"
#include "workloads/spectrogram/check.hpp"

namespace cufft_bench {
namespace {

// On a spectrum the Hann window is three taps, so this shares no table with the plans.
Reference powers_by_fftw(const Problem& problem) {
  const std::int64_t length = problem.length();
  return reference_through_fftw(problem, [&]<class Wide>(std::vector<Complex<Wide>>& spectrum) {
    const std::vector<Complex<Wide>> bins = spectrum;
    for (std::int64_t bin = 0; bin < length; ++bin) {
      const Complex<Wide> neighbours = bins[(bin + 1) % length] + bins[(bin + length - 1) % length];
      const Complex<Wide> windowed = length == 1 ? bins[0] : Wide{0.5} * bins[bin] - Wide{0.25} * neighbours;
      spectrum[bin] = {squared_modulus(windowed), 0};
    }
  });
}

}  // namespace

Workload spectrogram_workload() {
  return {.default_sizes = "64..8192",
          .plan = plan_spectrogram,
          .truth = {fill_with<Input>, powers_by_fftw, find_bad_signal_with<Autocorrelation>},
          .parts = [](const Problem& problem) { return std::vector{frames_transform(problem)}; },
          .fusions = [](const Problem& problem) { return std::vector{spectrogram_fusion(problem)}; }};
}

}  // namespace cufft_bench
