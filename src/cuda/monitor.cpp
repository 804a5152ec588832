#include "cuda/monitor.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

namespace cufft_bench::cuda {

std::vector<std::string> throttle_names(unsigned long long reasons) {
  constexpr std::array<std::pair<unsigned, const char*>, 5> known{{{0x04, "power_cap"},
                                                                   {0x08, "hardware_slowdown"},
                                                                   {0x20, "thermal"},
                                                                   {0x40, "hardware_thermal"},
                                                                   {0x80, "power_brake"}}};
  std::vector<std::string> names;
  for (const auto& [bit, name] : known) {
    if ((reasons & bit) != 0) names.emplace_back(name);
  }
  return names;
}

// Some toolkits have no nvml.h, so the arguments' types stand for the prototype. Success is 0.
template <class... Arguments>
bool Monitor::call(const char* name, Arguments... arguments) const {
  void* function = library_ != nullptr ? dlsym(library_, name) : nullptr;
  return function != nullptr && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

Monitor::Monitor(const std::string& pci_address) : library_(dlopen("libnvidia-ml.so.1", RTLD_NOW)) {
  if (!call("nvmlInit_v2") || !call("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &card_)) {
    library_ = nullptr;
  }
}

std::optional<std::string> Monitor::driver_version() const {
  std::array<char, 96> text{};
  if (!call("nvmlSystemGetDriverVersion", text.data(), static_cast<unsigned>(text.size()))) return std::nullopt;
  return text.data();
}

std::optional<int> Monitor::sm_clock_mhz() const {
  constexpr int sm_clock = 1;
  unsigned megahertz = 0;
  if (!call("nvmlDeviceGetClockInfo", card_, sm_clock, &megahertz)) return std::nullopt;
  return static_cast<int>(megahertz);
}

std::optional<std::vector<std::string>> Monitor::throttling() const {
  unsigned long long reasons = 0;
  if (!call("nvmlDeviceGetCurrentClocksThrottleReasons", card_, &reasons)) return std::nullopt;
  return throttle_names(reasons);
}

std::optional<int> Monitor::other_processes() const {
  // Only the count is read: in a container, NVML's process numbers are the host's and cannot identify us.
  unsigned count = 256;
  constexpr std::size_t words_per_process = 4;
  std::vector<std::uint64_t> processes(count * words_per_process);
  if (!call("nvmlDeviceGetComputeRunningProcesses_v3", card_, &count, processes.data())) return std::nullopt;
  return std::max(static_cast<int>(count) - 1, 0);
}

std::optional<double> Monitor::joules() const {
  unsigned long long millijoules = 0;
  if (!call("nvmlDeviceGetTotalEnergyConsumption", card_, &millijoules)) return std::nullopt;
  return static_cast<double>(millijoules) * 1e-3;
}

}  // namespace cufft_bench::cuda
