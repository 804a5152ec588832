#include "onetrip/run/runner.hpp"

#include "onetrip/jit/compiler.hpp"
#include "onetrip/planner/launches.hpp"
#include "onetrip/run/clear.hpp"
#include "onetrip/run/window_tables.hpp"

namespace onetrip {
namespace {

using Attributes = std::array<CUlaunchAttribute, 2>;

CUlaunchConfig config_of(const Launch& launch, bool starts_early, cudaStream_t stream, Attributes& attributes) {
  unsigned count = 0;
  if (starts_early) {
    attributes[count].id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    attributes[count++].value.programmaticStreamSerializationAllowed = 1;
  }
  if (launch.cluster_blocks > 1) {
    attributes[count].id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    attributes[count++].value.clusterDim = {static_cast<unsigned>(launch.cluster_blocks), 1, 1};
  }
  return {static_cast<unsigned>(launch.blocks),
          1,
          1,
          static_cast<unsigned>(launch.threads),
          1,
          1,
          static_cast<unsigned>(launch.shared_bytes),
          stream,
          attributes.data(),
          count};
}

class Kernel {
 public:
  Kernel(const std::string& code, const Launch& launch) {
    CUmodule module = nullptr;
    check_cuda(driver().load_module(&module, code.data()), "loading a kernel");
    module_.reset(module);
    check_cuda(driver().get_function(&function_, module, "onetrip_kernel"), "finding a kernel");
    check_cuda(driver().set_attribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                      static_cast<int>(launch.shared_bytes)),
               "reserving shared memory");
    if (launch.carve_out > 0) {
      check_cuda(
          driver().set_attribute(function_, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, launch.carve_out),
          "dividing shared memory and L1");
    }
    if (launch.counter_bytes > 0) clearer_.emplace();
    if (launch.cluster_blocks == 1) return;
    Attributes attributes{};
    const CUlaunchConfig config = config_of(launch, false, nullptr, attributes);
    int resident = 0;
    if (driver().set_attribute(function_, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1) != CUDA_SUCCESS ||
        driver().count_clusters(&resident, function_, &config) != CUDA_SUCCESS || resident == 0) {
      throw ClusterTooLarge();
    }
  }

  void enqueue(const Launch& launch, Arguments arguments, bool starts_early, cudaStream_t stream) const {
    if (clearer_) clearer_->enqueue(arguments.counters, launch.counter_bytes, stream);
    Attributes attributes{};
    const CUlaunchConfig config = config_of(launch, starts_early, stream, attributes);
    void* parameter = &arguments;
    check_cuda(driver().launch(&config, function_, &parameter, nullptr), "launching a kernel");
  }

 private:
  std::unique_ptr<CUmod_st, decltype(Driver::unload_module)> module_{nullptr, driver().unload_module};
  CUfunction function_ = nullptr;
  std::optional<CounterClearer> clearer_;
};

std::vector<const Launch*> launches_of(const Route& route) {
  std::vector<const Launch*> all;
  for (const Share& share : route.shares) {
    for (const Launch& launch : share.launches) all.push_back(&launch);
  }
  return all;
}

class RouteRunner final : public Runner {
 public:
  RouteRunner(const Transform& transform, Route route, const Card& card, Taps taps, const RunnerMaker& make_runner)
      : route_(std::move(route)), starts_early_(card.architecture >= 90 && driver_starts_early()) {
    const std::vector<std::string> code = machine_code_of(route_, card);
    for (const Launch* launch : launches_of(route_)) kernels_.emplace_back(code[kernels_.size()], *launch);
    for (const Window& window : route_.windows)
      tables_.push_back(make_tables(transform, window, taps, make_runner, memory_));
  }

  [[nodiscard]] Word workspace_bytes() const override { return route_.workspace_bytes; }
  [[nodiscard]] std::string description() const override { return describe(route_); }

  void enqueue(const Execution& execution, cudaStream_t stream) const override {
    for_each_launch(route_, execution, [&](const Launch& launch, std::size_t number, const Execution& own) {
      kernels_[number].enqueue(launch, arguments_of(launch, own, tables_), starts_early_, stream);
    });
  }

 private:
  Route route_;
  bool starts_early_;
  std::vector<Kernel> kernels_;
  std::vector<DeviceMemory> memory_;
  std::vector<WindowTables> tables_;
};

}  // namespace

std::vector<std::string> machine_code_of(const Route& route, const Card& card) {
  const std::vector<const Launch*> launches = launches_of(route);
  std::vector<std::string> code(launches.size());
  // The last share mostly has the kernels of the first, and then finds them in the cache.
  std::size_t first = 0;
  for (const Share& share : route.shares) {
    on_all_cores(share.launches.size(), [&](std::size_t i) {
      code[first + i] = machine_code(*program_of(*launches[first + i]), card.architecture);
    });
    first += share.launches.size();
  }
  return code;
}

std::unique_ptr<Runner> run_route(const Transform& transform, Route route, const Card& card, Taps taps,
                                  const RunnerMaker& make_runner) {
  return std::make_unique<RouteRunner>(transform, std::move(route), card, taps, make_runner);
}

}  // namespace onetrip
