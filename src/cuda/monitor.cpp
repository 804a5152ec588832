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

Monitor::Monitor(const std::string& pci_address, const std::string& uuid, const char* library)
    : library_(dlopen(library, RTLD_NOW)) {
  if (!call("nvmlInit_v2") || !call("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &card_)) {
    library_ = nullptr;
  }
  unsigned partitioned = 0;
  unsigned pending = 0;
  if (!call("nvmlDeviceGetMigMode", card_, &partitioned, &pending) || partitioned == 0) {
    instance_ = card_;
  } else if (!call("nvmlDeviceGetHandleByUUID", ("MIG" + uuid.substr(uuid.find('-'))).c_str(), &instance_)) {
    instance_ = nullptr;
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
  // The second is the name before driver 535, and is deprecated.
  if (!call("nvmlDeviceGetCurrentClocksEventReasons", card_, &reasons) &&
      !call("nvmlDeviceGetCurrentClocksThrottleReasons", card_, &reasons)) {
    return std::nullopt;
  }
  return throttle_names(reasons);
}

std::optional<std::vector<unsigned>> Monitor::processes(const char* query) const {
  struct Process {
    unsigned pid;
    std::uint64_t memory;
    unsigned gpu_instance;
    unsigned compute_instance;
  };
  unsigned count = 1024;
  // With room to spare, since some drivers of the 535 series write a longer record.
  std::vector<Process> found(2 * count);
  if (instance_ == nullptr || !call(query, instance_, &count, found.data())) return std::nullopt;
  std::vector<unsigned> pids(count);
  std::transform(found.begin(), found.begin() + count, pids.begin(), [](const Process& one) { return one.pid; });
  return pids;
}

std::optional<int> Monitor::other_processes() const {
  auto all = processes("nvmlDeviceGetComputeRunningProcesses_v3");
  if (!all) return std::nullopt;
  const auto add = [&](const char* query) {
    const std::vector<unsigned> pids = processes(query).value_or(std::vector<unsigned>{});
    for (const unsigned pid : pids) {
      // One process can be in two lists. A number that is hidden from us is 0.
      if (pid == 0 || std::ranges::count(*all, pid) == 0) all->push_back(pid);
    }
    return !pids.empty();
  };
  add("nvmlDeviceGetGraphicsRunningProcesses_v3");
  const int mps_servers = add("nvmlDeviceGetMPSComputeRunningProcesses_v3") ? 1 : 0;
  // In a container the numbers are the host's and cannot identify us, so one is taken to be ours.
  return std::max(static_cast<int>(all->size()) - mps_servers - 1, 0);
}

std::optional<double> Monitor::joules() const {
  unsigned long long millijoules = 0;
  if (instance_ != card_ || !call("nvmlDeviceGetTotalEnergyConsumption", card_, &millijoules)) return std::nullopt;
  return static_cast<double>(millijoules) * 1e-3;
}

}  // namespace cufft_bench::cuda
