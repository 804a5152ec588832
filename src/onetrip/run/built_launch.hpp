// Launches of the kernels that nvcc builds ahead.
#pragma once

#include <array>

#include "onetrip/run/gpu.hpp"

namespace onetrip {

// Built for a card before sm_90, it lacks the wait for the launch before. Asking loads it, which lazy loading would
// otherwise do during an execution, and wait for the card.
inline bool may_start_early(const void* entry) {
  cudaFuncAttributes built{};
  check_cuda(cudaFuncGetAttributes(&built, entry), "loading a built-in kernel");
  return built.ptxVersion >= 90 && driver_starts_early();
}

class BuiltLaunch {
 public:
  struct Shape {
    Word blocks = 1;
    int threads = 1;
    int shared_bytes = 0;
    int cluster_blocks = 1;
  };

  BuiltLaunch(const Shape& shape, bool starts_early, cudaStream_t stream) {
    config_.gridDim = dim3(static_cast<unsigned>(shape.blocks));
    config_.blockDim = dim3(shape.threads);
    config_.dynamicSmemBytes = shape.shared_bytes;
    config_.stream = stream;
    config_.attrs = attributes_.data();
    if (starts_early)
      add(cudaLaunchAttributeProgrammaticStreamSerialization).programmaticStreamSerializationAllowed = 1;
    if (shape.cluster_blocks > 1)
      add(cudaLaunchAttributeClusterDimension).clusterDim = {static_cast<unsigned>(shape.cluster_blocks), 1, 1};
  }
  BuiltLaunch(const BuiltLaunch&) = delete;
  BuiltLaunch& operator=(const BuiltLaunch&) = delete;

  [[nodiscard]] const cudaLaunchConfig_t* get() const { return &config_; }

 private:
  cudaLaunchAttributeValue& add(cudaLaunchAttributeID id) {
    cudaLaunchAttribute& attribute = attributes_.at(config_.numAttrs++);
    attribute.id = id;
    return attribute.val;
  }

  std::array<cudaLaunchAttribute, 2> attributes_{};
  cudaLaunchConfig_t config_{};
};

}  // namespace onetrip
