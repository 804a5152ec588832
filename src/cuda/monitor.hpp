// Reads a card's clock, throttling, energy and other users from NVML. It changes nothing.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cufft_bench::cuda {

// The names of the throttling in NVML's mask of clock events. Idling and chosen clocks are not throttling.
std::vector<std::string> throttle_names(unsigned long long reasons);

// NVML comes with the driver, so it is loaded at run time. What it cannot answer is empty.
class Monitor {
 public:
  // By PCI address, since NVML's own numbering ignores CUDA_VISIBLE_DEVICES.
  explicit Monitor(const std::string& pci_address);

  [[nodiscard]] std::optional<std::string> driver_version() const;
  [[nodiscard]] std::optional<int> sm_clock_mhz() const;
  [[nodiscard]] std::optional<std::vector<std::string>> throttling() const;
  [[nodiscard]] std::optional<int> other_processes() const;
  // Of the whole board, since the driver was loaded.
  [[nodiscard]] std::optional<double> joules() const;

 private:
  template <class... Arguments>
  bool call(const char* name, Arguments... arguments) const;

  void* library_;
  void* card_ = nullptr;
};

}  // namespace cufft_bench::cuda
