// One CUDA card as a Device.
#include <cufft.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <array>

#include "cuda/card.hpp"
#include "cuda/check.hpp"
#include "cuda/monitor.hpp"
#include "cuda/owners.hpp"
#include "timing/cuda_timer.hpp"
#include "timing/data_kernels.hpp"
#include "timing/device.hpp"

namespace cufft_bench {
namespace {

std::string pci_address(int ordinal) {
  std::array<char, 32> address{};
  CUDA_CHECK(cudaDeviceGetPCIBusId(address.data(), address.size(), ordinal));
  return address.data();
}

std::string cuda_version(cudaError_t (*query)(int*)) {
  int version = 0;
  CUDA_CHECK(query(&version));
  return cuda::version_text(version);
}

std::string cufft_version() {
  const auto part = [](libraryPropertyType which) {
    int value = 0;
    cufftGetProperty(which, &value);
    return value;
  };
  return fmt::format("{}.{}.{}", part(MAJOR_VERSION), part(MINOR_VERSION), part(PATCH_LEVEL));
}

// The file that the loader really chose, which LD_LIBRARY_PATH can change.
std::string cufft_library() {
  Dl_info library{};
  return dladdr(dlsym(RTLD_NEXT, "cufftGetProperty"), &library) != 0 ? library.dli_fname : "unknown";
}

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int ordinal)
      : pci_address_(pci_address(ordinal)), monitor_(pci_address_, cuda::uuid_text(cuda::properties().uuid)) {}

  [[nodiscard]] DeviceKind kind() const override { return DeviceKind::cuda; }

  [[nodiscard]] Facts facts() const override {
    const cudaDeviceProp card = cuda::properties();
    return {{"device_name", std::string(card.name)},
            {"gpu_uuid", cuda::uuid_text(card.uuid)},
            {"pci_address", pci_address_},
            {"compute_capability", fmt::format("{}.{}", card.major, card.minor)},
            {"memory_bytes", static_cast<std::int64_t>(card.totalGlobalMem)},
            {"l2_bytes", card.l2CacheSize},
            {"sm_count", card.multiProcessorCount},
            {"sm_clock_mhz", cuda::attribute(cudaDevAttrClockRate) / 1000},
            {"memory_clock_mhz", cuda::attribute(cudaDevAttrMemoryClockRate) / 1000},
            {"ecc", card.ECCEnabled != 0},
            {"driver_version", monitor_.driver_version().value_or("unknown")},
            {"cuda_driver_version", cuda_version(cudaDriverGetVersion)},
            {"cuda_runtime_version", cuda_version(cudaRuntimeGetVersion)},
            {"cufft_version", cufft_version()},
            {"cufft_library", cufft_library()}};
  }

  [[nodiscard]] Conditions conditions() const override {
    return {monitor_.sm_clock_mhz(), monitor_.throttling(), monitor_.other_processes()};
  }

  [[nodiscard]] std::optional<double> joules() const override { return monitor_.joules(); }
  [[nodiscard]] bool usable() const override { return cudaDeviceSynchronize() == cudaSuccess; }
  [[nodiscard]] StreamHandle stream() const override { return stream_.get(); }
  void synchronize() override { CUDA_CHECK(cudaStreamSynchronize(stream())); }

  Timer make_timer(Timing timing, std::function<void()> work) override {
    return make_cuda_timer(timing, stream(), gate_, std::move(work));
  }

  void empty_cache() override {
    // Replacement is not strictly oldest first, so one L2's worth would leave survivors.
    const auto bytes = 4 * static_cast<std::size_t>(cuda::attribute(cudaDevAttrL2CacheSize));
    if (!cache_filler_) {
      cache_filler_ = cuda::allocate(bytes);
      CUDA_CHECK(cudaMemsetAsync(cache_filler_.get(), 0, bytes, stream()));
    }
    enqueue_read(cache_filler_.get(), bytes, stream());
  }

  Memory allocate(std::size_t bytes) override { return cuda::allocate(bytes); }
  void poison(void* data, std::size_t bytes) override { CUDA_CHECK(cudaMemsetAsync(data, 0xFF, bytes, stream())); }
  void copy(const void* from, void* to, std::size_t bytes) override { enqueue_copy(from, to, bytes, stream()); }

 private:
  cuda::Stream stream_ = cuda::make_stream();
  Gate gate_;
  std::string pci_address_;
  cuda::Monitor monitor_;
  Memory cache_filler_ = no_memory();
};

}  // namespace

std::unique_ptr<Device> make_cuda_device(int ordinal) {
  cuda::select_card(ordinal);
  return std::make_unique<CudaDevice>(ordinal);
}

}  // namespace cufft_bench
