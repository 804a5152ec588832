#include "planner/route_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "cuda/card.hpp"
#include "cuda/check.hpp"
#include "cuda/owners.hpp"

namespace cufft_bench {
namespace {

const void* entry_of(const Kernel& kernel) { return reinterpret_cast<const void*>(kernel.function); }

class LaunchConfig {
 public:
  LaunchConfig(const Kernel& kernel, std::int64_t blocks, cudaStream_t stream) {
    cluster_.id = cudaLaunchAttributeClusterDimension;
    cluster_.val.clusterDim = {static_cast<unsigned>(kernel.cluster_blocks), 1, 1};
    config_.gridDim = dim3(static_cast<unsigned>(blocks));
    config_.blockDim = dim3(kernel.threads);
    config_.dynamicSmemBytes = kernel.shared_bytes;
    config_.stream = stream;
    config_.attrs = &cluster_;
    config_.numAttrs = kernel.family == Family::cluster ? 1 : 0;
  }
  LaunchConfig(const LaunchConfig&) = delete;
  LaunchConfig& operator=(const LaunchConfig&) = delete;

  [[nodiscard]] const cudaLaunchConfig_t* get() const { return &config_; }

 private:
  cudaLaunchAttribute cluster_{};
  cudaLaunchConfig_t config_{};
};

void prepare(const Kernel& kernel) {
  CUDA_CHECK(cudaFuncSetAttribute(entry_of(kernel), cudaFuncAttributeMaxDynamicSharedMemorySize, kernel.shared_bytes));
  if (kernel.family != Family::cluster) return;

  cudaFuncAttributes built{};
  CUDA_CHECK(cudaFuncGetAttributes(&built, entry_of(kernel)));
  if (built.ptxVersion < 90) throw Unsupported("this build has no code for clusters on this card");
  // Clusters of more than 8 blocks are an option that not every card or partition of one has.
  int resident = 0;
  const LaunchConfig one_cluster(kernel, kernel.cluster_blocks, nullptr);
  if (cudaFuncSetAttribute(entry_of(kernel), cudaFuncAttributeNonPortableClusterSizeAllowed, 1) != cudaSuccess ||
      cudaOccupancyMaxActiveClusters(&resident, entry_of(kernel), one_cluster.get()) != cudaSuccess || resident == 0) {
    cudaGetLastError();
    throw Unsupported(fmt::format("the card cannot hold a cluster of {} blocks", kernel.cluster_blocks));
  }
}

void prepare(const Route& route) {
  for (const Kernel* kernel : route.kernels) prepare(*kernel);
}

class RoutePlan final : public Plan {
 public:
  RoutePlan(const Problem& problem, Route route, FilterOperand filter)
      : problem_(problem), route_(std::move(route)), filter_(std::move(filter)) {
    scratch_ = cuda::allocate(route_.scratch_bytes);
    counters_ = cuda::allocate(route_.counter_bytes);
  }

  void execute(const void* input, void* output, StreamHandle stream) override {
    for (std::int64_t first = 0; first < problem_.batch; first += route_.signals) {
      const std::int64_t offset = first * problem_.length() * bytes_per_point(problem_.precision);
      run(static_cast<const char*>(input) + offset, static_cast<char*>(output) + offset,
          std::min(route_.signals, problem_.batch - first), stream);
    }
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return route_.workspace_bytes() + filter_.bytes; }

 private:
  void run(const void* input, void* output, std::int64_t signals, cudaStream_t stream) const {
    KernelArguments arguments;
    arguments.input = input;
    arguments.points = signals * complex_length(problem_);
    arguments.log2_length = log2_of(complex_length(problem_));
    arguments.log2_middle = log2_of(route_.middle_length());
    arguments.twist_mask = problem_.shape.rank == 2 ? static_cast<int>(-problem_.shape.width()) : -1;
    const bool padded = problem_.half_spectrum() && problem_.in_place();
    arguments.signal_pitch = static_cast<int>(complex_length(problem_)) + (padded ? 1 : -filter_.overlap);
    arguments.spectrum = filter_.spectrum.get();
    const float sign = problem_.inverse() ? -1 : 1;
    for (const Kernel* const& kernel : route_.kernels) {
      const bool ends = &kernel == &route_.kernels.back();
      arguments.input_sign = arguments.log2_done == 0 ? sign : 1;
      arguments.output_sign = ends ? sign : 1;
      arguments.output = scratch_ && arguments.log2_done == 0 && !ends ? scratch_.get() : output;
      auto blocks = ceil_div<std::int64_t>(arguments.points, kernel->tile_points);
      if (kernel->family == Family::fused) blocks = start_schedule(arguments, static_cast<int>(blocks), stream);
      void* parameter = &arguments;
      CUDA_CHECK(cudaLaunchKernelExC(LaunchConfig(*kernel, blocks, stream).get(), entry_of(*kernel), &parameter));
      arguments.input = arguments.output;
      arguments.log2_done += log2_of(kernel->length);
    }
  }

  // Returns the number of blocks.
  int start_schedule(KernelArguments& arguments, int tiles, cudaStream_t stream) const {
    CUDA_CHECK(cudaMemsetAsync(counters_.get(), 0, route_.counter_bytes, stream));
    auto* counters = static_cast<GroupProgress*>(counters_.get());
    arguments.next_ticket = &counters->first_pass;
    arguments.progress = counters + 1;
    arguments.ring = scratch_.get();
    // The batch's last share may be a smaller one.
    arguments.schedule = route_.schedule;
    arguments.schedule.tiles = tiles;
    arguments.schedule.lag = std::min(route_.schedule.lag, tiles);
    return arguments.schedule.tickets();
  }

  Problem problem_;
  Route route_;
  FilterOperand filter_;
  Memory scratch_ = no_memory();
  Memory counters_ = no_memory();
};

}  // namespace

CardLimits current_card_limits(Features features) {
  CardLimits card{.sm_count = cuda::attribute(cudaDevAttrMultiProcessorCount),
                  .l2_bytes = cuda::attribute(cudaDevAttrL2CacheSize),
                  .shared_bytes_per_block = cuda::attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin),
                  .shared_bytes_per_sm = cuda::attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor),
                  .has_clusters = cuda::attribute(cudaDevAttrClusterLaunch) != 0};
  if (features == Features::plain) {
    card.has_clusters = false;
    card.shared_bytes_per_block = std::min(card.shared_bytes_per_block, 64 << 10);
  }
  return card;
}

std::unique_ptr<Plan> plan_route(const Problem& problem, const Route& route, FilterOperand filter) {
  prepare(route);
  return std::make_unique<RoutePlan>(problem, route, std::move(filter));
}

std::unique_ptr<Plan> plan_best_route(const Problem& problem, Features features, FilterOperand filter) {
  require_powers_of_two(problem.shape);
  for (const Route& route : routes_for(problem, current_card_limits(features))) {
    try {
      prepare(route);
    } catch (const Unsupported&) {
      continue;
    }
    return std::make_unique<RoutePlan>(problem, route, std::move(filter));
  }
  if (problem.shape.rank == 2)
    throw Unsupported("too large: a row must fit a block's shared memory, and the height be at most 2^18");
  throw Unsupported(
      fmt::format("too long: the limit is 2^{}, or 2^27 on a card with little shared memory", max_log2_length));
}

}  // namespace cufft_bench
