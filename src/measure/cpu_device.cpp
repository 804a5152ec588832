// One thread of the host as a Device.
#include <fftw3.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <numeric>

#include "measure/device.hpp"
#include "measure/stopwatch.hpp"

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

// Short partial sums keep the checksum's own rounding below that of a transform in fp64.
template <class Real>
std::optional<std::int64_t> first_bad_signal(const Complex<Real>* output, const Problem& problem,
                                             const Checksum& checksum) {
  constexpr std::int64_t chunk = 4096;
  std::vector<ChecksumSums> totals(problem.length > chunk ? problem.batch : 0);
  std::vector<Checksum::Weights> weights;
  for (std::int64_t start = 0; start < problem.length; start += chunk) {
    const std::int64_t end = std::min(start + chunk, problem.length);
    weights.clear();
    for (std::int64_t position = start; position < end; ++position) weights.push_back(checksum.weights(position));
    for (std::int64_t signal = 0; signal < problem.batch; ++signal) {
      ChecksumSums sums{};
      std::int64_t index = signal * problem.length + start;
      for (const auto& weight : weights) sums = sums + Checksum::term(weight, output, index++);
      if (!totals.empty()) sums = totals[signal] = totals[signal] + sums;
      if (end == problem.length && !checksum.passes(sums)) return signal;
    }
  }
  return std::nullopt;
}

class CpuDevice final : public Device {
 public:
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

  void fill_input(void* data, const Problem& problem) override {
    with_real_type(problem.precision, [&]<class Real>(Real) {
      auto* points = static_cast<Complex<Real>*>(data);
      for (std::int64_t index = 0; index < problem.points(); ++index) points[index] = input_point<Real>(index);
    });
  }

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

  void download(void* host, const void* from, std::size_t width, std::size_t pitch, std::size_t count) override {
    for (std::size_t piece = 0; piece < count; ++piece) {
      std::memcpy(static_cast<std::byte*>(host) + piece * width, static_cast<const std::byte*>(from) + piece * pitch,
                  width);
    }
  }

  std::optional<std::int64_t> find_bad_signal(const void* output, const Problem& problem,
                                              const Checksum& checksum) override {
    return with_real_type(problem.precision, [&]<class Real>(Real) {
      return first_bad_signal(static_cast<const Complex<Real>*>(output), problem, checksum);
    });
  }

 private:
  std::vector<std::uint64_t> cache_filler_;
};

}  // namespace

std::unique_ptr<Device> make_cpu_device() { return std::make_unique<CpuDevice>(); }

}  // namespace cufft_bench
