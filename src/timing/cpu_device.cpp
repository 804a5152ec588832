// One thread of the host as a Device.
#include <fftw3.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <numeric>

#include "core/stopwatch.hpp"
#include "timing/device.hpp"

namespace cufft_bench {
namespace {

std::string processor_name() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line);) {
    const auto colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unknown";
}

class CpuDevice final : public Device {
 public:
  [[nodiscard]] DeviceKind kind() const override { return DeviceKind::cpu; }
  [[nodiscard]] Facts facts() const override {
    return {{"device_name", processor_name()}, {"fftw_version", std::string(fftw_version)}};
  }
  [[nodiscard]] Conditions conditions() const override { return {}; }
  [[nodiscard]] std::optional<double> joules() const override { return std::nullopt; }
  [[nodiscard]] bool usable() const override { return true; }
  [[nodiscard]] StreamHandle stream() const override { return nullptr; }
  void synchronize() override {}

  // Nothing is launched on a CPU, so the modes differ only in how much work they are given.
  Timer make_timer(Timing /*timing*/, std::function<void()> work) override {
    return [work = std::move(work)] {
      const Stopwatch stopwatch;
      work();
      return Reading{stopwatch.seconds()};
    };
  }

  void empty_cache() override {
    const auto last_level = static_cast<std::size_t>(std::max(sysconf(_SC_LEVEL3_CACHE_SIZE), 32L << 20));
    cache_filler_.resize(2 * last_level / sizeof(std::uint64_t));
    // Storing the sum keeps the compiler from dropping the reads.
    cache_filler_.front() = std::accumulate(cache_filler_.begin(), cache_filler_.end(), std::uint64_t{0});
  }

  Memory allocate(std::size_t bytes) override { return allocate_host(bytes); }

  void poison(void* data, std::size_t bytes) override { std::memset(data, 0xFF, bytes); }

  void copy(const void* from, void* to, std::size_t bytes) override {
    if (from != to) {
      std::memcpy(to, from, bytes);
      return;
    }
    // A copy onto itself would be skipped. Swapping the halves moves as many bytes.
    auto* words = static_cast<std::uint32_t*>(to);
    const std::size_t half = bytes / sizeof(std::uint32_t) / 2;
    std::swap_ranges(words, words + half, words + half);
  }

 private:
  std::vector<std::uint64_t> cache_filler_;
};

}  // namespace

std::unique_ptr<Device> make_cpu_device() { return std::make_unique<CpuDevice>(); }

}  // namespace cufft_bench
