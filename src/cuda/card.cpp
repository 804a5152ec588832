#include "cuda/card.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "cuda/check.hpp"

namespace cufft_bench::cuda {
namespace {

void require_room(cudaError_t status) {
  if (status == cudaErrorMemoryAllocation) {
    throw UsageError("the card's memory is too full for another process; free some, or choose another with --device");
  }
  if (status == cudaErrorDevicesUnavailable) {
    throw UsageError(
        "the card is busy, and its compute mode admits no other process; wait, or choose another with --device");
  }
}

void require_usable(cudaError_t status) {
  if (status == cudaSuccess) return;
  require_room(status);
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (status == cudaErrorInsufficientDriver && driver > 0) {
    throw UsageError(
        fmt::format("the driver serves CUDA {}, which is too old for this build with CUDA {}; update the driver, "
                    "{}or rebuild with an older toolkit: -DCMAKE_CUDA_COMPILER=/path/to/nvcc",
                    version_text(driver), version_text(CUDART_VERSION),
                    driver / 1000 == 12 ? "install the wheel marked +cu12, " : ""));
  }
  throw UsageError(fmt::format(
      "no usable CUDA device: {}; --device=cpu measures on the CPU",
      driver == 0 ? "no NVIDIA driver is installed, so install one for the card" : cudaGetErrorString(status)));
}

void require_code_for_card() {
  const cudaError_t status = load_a_kernel();
  if (status == cudaSuccess) return;
  require_room(status);
  const cudaDeviceProp card = properties();
  throw UsageError(
      fmt::format("this build has no code that the {} can run ({}); rebuild with -DCMAKE_CUDA_ARCHITECTURES={}{}{}",
                  card.name, cudaGetErrorString(status), card.major, card.minor,
                  card.major * 10 + card.minor < 75 ? " and CUDA 12, or install the wheel marked +cu12" : ""));
}

int current_ordinal() {
  int ordinal = 0;
  CUDA_CHECK(cudaGetDevice(&ordinal));
  return ordinal;
}

}  // namespace

void select_card(int ordinal) {
  int count = 0;
  require_usable(cudaGetDeviceCount(&count));
  if (ordinal >= count) {
    throw UsageError(fmt::format("--device={} is not there; the ordinals here are 0 to {}", ordinal, count - 1));
  }
  require_usable(cudaSetDevice(ordinal));
  require_code_for_card();
}

std::vector<cudaDeviceProp> all_cards() {
  int count = 0;
  require_usable(cudaGetDeviceCount(&count));
  std::vector<cudaDeviceProp> cards(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) require_usable(cudaGetDeviceProperties(&cards[ordinal], ordinal));
  return cards;
}

std::string uuid_text(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (int byte = 0; byte < 16; ++byte) {
    if (byte == 0 || byte == 4 || byte == 6 || byte == 8 || byte == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(uuid.bytes[byte]));
  }
  return text;
}

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

int attribute(cudaDeviceAttr which) {
  int value = 0;
  CUDA_CHECK(cudaDeviceGetAttribute(&value, which, current_ordinal()));
  return value;
}

cudaDeviceProp properties() {
  cudaDeviceProp all{};
  CUDA_CHECK(cudaGetDeviceProperties(&all, current_ordinal()));
  return all;
}

std::size_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  CUDA_CHECK(cudaMemGetInfo(&free, &total));
  return free;
}

}  // namespace cufft_bench::cuda
