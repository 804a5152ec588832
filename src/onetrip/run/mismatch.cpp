#include "onetrip/run/mismatch.hpp"

#include "onetrip/failure.hpp"

namespace onetrip {
namespace {

constexpr int own_cuda = CUDART_VERSION / 1000;
constexpr const char* way_to_cuda_12 = "install the wheel marked +cu12, or build with CUDA 12";

std::string fault_of_card() {
  int device = 0;
  int major = 0;
  int minor = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
  cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device);
  const int architecture = 10 * major + minor;
  const std::string fault = text_of("this build for CUDA ", own_cuda, " has no code for the card's sm_", architecture);
  if (architecture < 70) return fault + ", and onetrip needs sm_70 or later";
  if (architecture < 75 && own_cuda > 12) return text_of(fault, "; ", way_to_cuda_12);
  return text_of(fault, "; build with -DCMAKE_CUDA_ARCHITECTURES=", architecture);
}

}  // namespace

std::string fault_of_driver() {
  int served = 0;
  cudaDriverGetVersion(&served);
  const std::string wanted = text_of("NVIDIA's driver ", own_cuda == 12 ? 535 : 580, " or later");
  if (served == 0) return "no NVIDIA driver was found; install " + wanted;
  return text_of("the driver serves CUDA ", served / 1000, '.', served % 1000 / 10,
                 ", which is too old for this build with CUDA ", own_cuda, "; install ", wanted,
                 served / 1000 == 12 && own_cuda > 12 ? text_of(", or ", way_to_cuda_12) : "");
}

std::string cause_of(cudaError_t status) {
  switch (status) {
    case cudaErrorInsufficientDriver:
    case cudaErrorCallRequiresNewerDriver: return fault_of_driver();
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion: return fault_of_card();
    default: return cudaGetErrorString(status);
  }
}

}  // namespace onetrip
