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
  // By PCI address, since NVML's own numbering ignores CUDA_VISIBLE_DEVICES. On a card that MIG has partitioned,
  // `uuid` says which instance is ours.
  Monitor(const std::string& pci_address, const std::string& uuid, const char* library = "libnvidia-ml.so.1");

  [[nodiscard]] std::optional<std::string> driver_version() const;
  [[nodiscard]] std::optional<int> sm_clock_mhz() const;
  [[nodiscard]] std::optional<std::vector<std::string>> throttling() const;
  // Compute, graphics and MPS clients alike; under MIG, those of our instance.
  [[nodiscard]] std::optional<int> other_processes() const;
  // Of the whole board, since the driver was loaded. Under MIG that is not ours, so there is none.
  [[nodiscard]] std::optional<double> joules() const;

 private:
  template <class... Arguments>
  bool call(const char* name, Arguments... arguments) const;
  [[nodiscard]] std::optional<std::vector<unsigned>> processes(const char* query) const;

  void* library_;
  void* card_ = nullptr;
  void* instance_ = nullptr;  // the card, or our part of it
};

}  // namespace cufft_bench::cuda
