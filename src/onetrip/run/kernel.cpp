#include "onetrip/run/kernel.hpp"

#include <array>
#include <list>
#include <mutex>

namespace onetrip {
namespace {

// Unloading waits for the device, so code outlives its plans until so much more has been loaded. That is thousands of
// kernels.
constexpr std::size_t most_kept_code_bytes = 128 << 20;

std::shared_ptr<CUlib_st> loaded(const std::string& code) {
  struct Kept {
    std::mutex mutex;
    std::list<std::pair<std::string, std::shared_ptr<CUlib_st>>> libraries;  // the last used first
    std::size_t bytes = 0;
  };
  // Never destroyed, since the driver may be gone by then.
  static auto& kept = *new Kept;
  const std::scoped_lock lock(kept.mutex);
  auto& libraries = kept.libraries;
  const auto known = std::ranges::find_if(libraries, [&](const auto& library) { return library.first == code; });
  if (known != libraries.end()) {
    libraries.splice(libraries.begin(), libraries, known);
    return known->second;
  }
  CUlibrary library = nullptr;
  check_cuda(driver().load_library(&library, code.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
             "loading a kernel");
  libraries.emplace_front(code, std::shared_ptr<CUlib_st>(library, driver().unload_library));
  kept.bytes += code.size();
  // Half go at once, so that the waits are rare.
  if (kept.bytes > most_kept_code_bytes) {
    for (; kept.bytes > most_kept_code_bytes / 2; libraries.pop_back()) kept.bytes -= libraries.back().first.size();
  }
  return libraries.front().second;
}

class Configuration {
 public:
  Configuration(Word blocks, const BlockShape& shape, bool starts_early, cudaStream_t stream) {
    config_.gridDimX = static_cast<unsigned>(blocks);
    config_.blockDimX = shape.threads;
    config_.gridDimY = config_.gridDimZ = config_.blockDimY = config_.blockDimZ = 1;
    config_.sharedMemBytes = static_cast<unsigned>(shape.shared_bytes);
    config_.hStream = stream;
    config_.attrs = attributes_.data();
    if (starts_early)
      add(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION).programmaticStreamSerializationAllowed = 1;
    if (shape.cluster_blocks > 1)
      add(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {static_cast<unsigned>(shape.cluster_blocks), 1, 1};
    if (shape.packs_clusters) {
      add(CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE).clusterSchedulingPolicyPreference =
          CU_CLUSTER_SCHEDULING_POLICY_LOAD_BALANCING;
    }
  }
  Configuration(const Configuration&) = delete;
  Configuration& operator=(const Configuration&) = delete;

  [[nodiscard]] const CUlaunchConfig* get() const { return &config_; }

 private:
  CUlaunchAttributeValue& add(CUlaunchAttributeID id) {
    CUlaunchAttribute& attribute = attributes_.at(config_.numAttrs++);
    attribute.id = id;
    return attribute.value;
  }

  std::array<CUlaunchAttribute, 3> attributes_{};
  CUlaunchConfig config_{};
};

}  // namespace

Kernel::Kernel(const void* built_ahead, const BlockShape& shape) : shape_(shape) {
  check_cuda(cudaGetKernel(&kernel_, built_ahead), "loading a built-in kernel");
  prepare();
}

Kernel::Kernel(const std::string& code, const BlockShape& shape) : shape_(shape), library_(loaded(code)) {
  check_cuda(driver().get_kernel(&kernel_, library_.get(), "onetrip_kernel"), "finding a kernel");
  prepare();
}

void Kernel::prepare() {
  CUfunction function = nullptr;
  check_cuda(driver().get_function(&function, kernel_), "loading a kernel");
  CUdevice device = 0;
  check_cuda(driver().get_device(&device), "finding a CUDA device");
  const auto attribute = [&](CUfunction_attribute which) {
    int value = 0;
    check_cuda(driver().get_attribute(&value, which, kernel_, device), "reading a kernel's attributes");
    return value;
  };
  // Other plans share the kernel, and may be running it.
  const auto raise = [&](CUfunction_attribute which, Word value) {
    if (value > attribute(which))
      check_cuda(driver().set_attribute(which, static_cast<int>(value), kernel_, device), "preparing a kernel");
  };
  int driver_version = 0;
  check_cuda(cudaDriverGetVersion(&driver_version), "reading the driver's version");
  has_hoppers_code_ = attribute(CU_FUNC_ATTRIBUTE_PTX_VERSION) >= 90;
  // Older drivers cannot capture a launch that starts early.
  may_start_early_ = has_hoppers_code_ && driver_version >= 12030;
  raise(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shape_.shared_bytes);
  if (shape_.carve_out > 0) raise(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, shape_.carve_out);
  if (has_cluster() && has_hoppers_code_) raise(CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
}

bool Kernel::fits_context() const {
  if (!has_cluster()) return true;
  const Configuration one_cluster(shape_.cluster_blocks, shape_, false, nullptr);
  CUfunction function = nullptr;
  int resident = 0;
  return has_hoppers_code_ && driver().get_function(&function, kernel_) == CUDA_SUCCESS &&
         driver().count_clusters(&resident, function, one_cluster.get()) == CUDA_SUCCESS && resident > 0;
}

void Kernel::launch(Word blocks, const BlockShape& shape, const void* argument, const Execution& execution,
                    cudaStream_t stream) const {
  const Configuration configuration(blocks, shape, may_start_early_ && execution.starts_early, stream);
  void* parameter = const_cast<void*>(argument);
  check_cuda(driver().launch(configuration.get(), reinterpret_cast<CUfunction>(kernel_), &parameter, nullptr),
             "launching a kernel");
}

}  // namespace onetrip
