#include "onetrip/powers/chain_runner.hpp"

#include <algorithm>

#include "onetrip/run/built_launch.hpp"
#include "onetrip/run/clear.hpp"
#include "onetrip/run/window_tables.hpp"

namespace onetrip::powers {
namespace {

const void* entry_of(const Kernel& kernel) { return reinterpret_cast<const void*>(kernel.function); }

BuiltLaunch::Shape shape_of(const Kernel& kernel, Word blocks) {
  return {blocks, kernel.threads, kernel.shared_bytes, kernel.cluster_blocks};
}

int input_bytes_of_tile(const Kernel& kernel, const Dense& dense) {
  if (dense.kind == Kind::c2c) return kernel.tile_bytes();
  const Word pitch = dense.kind == Kind::c2r ? dense.length + 1 : dense.signal_pitch;
  return static_cast<int>(kernel.tile_bytes() / kernel.length * pitch);
}

bool prepare(const Kernel* kernel) {
  const void* entry = entry_of(*kernel);
  check_cuda(cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize, kernel->shared_bytes),
             "loading a built-in kernel");
  if (kernel->design != Design::cluster) return true;

  cudaFuncAttributes built{};
  check_cuda(cudaFuncGetAttributes(&built, entry), "loading a built-in kernel");
  // Clusters of more than 8 blocks are an option that not every card or partition of one has.
  int resident = 0;
  const BuiltLaunch one_cluster(shape_of(*kernel, kernel->cluster_blocks), false, nullptr);
  const bool runs = built.ptxVersion >= 90 &&
                    cudaFuncSetAttribute(entry, cudaFuncAttributeNonPortableClusterSizeAllowed, 1) == cudaSuccess &&
                    cudaOccupancyMaxActiveClusters(&resident, entry, one_cluster.get()) == cudaSuccess && resident > 0;
  cudaGetLastError();
  return runs;
}

class ChainRunner final : public Runner {
 public:
  ChainRunner(const Dense& dense, Chain chain, Taps taps)
      : dense_(dense), chain_(std::move(chain)), starts_early_(may_start_early(entry_of(*chain_.kernels.front()))) {
    if (taps.empty()) return;
    const Window window{dense.length, dense.length, dense.length, {{dense.length, 1}}};
    spectrum_ = make_tables({.kind = dense.kind, .precision = dense.precision, .axes = {}, .batches = {}}, window, taps,
                            nullptr, memory_)
                    .filter;
  }

  [[nodiscard]] Word workspace_bytes() const override { return chain_.workspace_bytes(); }
  [[nodiscard]] std::string description() const override { return describe(chain_); }

  void enqueue(const Execution& execution, cudaStream_t stream) const override {
    for (Word first = 0; first < dense_.batch; first += chain_.signals) {
      Execution share = execution;
      share.input = static_cast<const char*>(execution.input) + first * dense_.signal_bytes();
      share.output = static_cast<char*>(execution.output) + first * dense_.signal_bytes();
      run(share, std::min(chain_.signals, dense_.batch - first), stream);
    }
  }

 private:
  void run(const Execution& execution, Word signals, cudaStream_t stream) const {
    KernelArguments arguments;
    arguments.input = execution.input;
    arguments.points = signals * dense_.length;
    arguments.log2_length = log2_of(dense_.length);
    arguments.log2_middle = log2_of(chain_.middle_length());
    arguments.twist_mask = dense_.image_width > 0 ? static_cast<int>(-dense_.image_width) : -1;
    arguments.signal_pitch = static_cast<int>(dense_.signal_pitch);
    arguments.spectrum = spectrum_;
    const auto sign = static_cast<float>(execution.sign);
    for (const Kernel* const& kernel : chain_.kernels) {
      const bool ends = &kernel == &chain_.kernels.back();
      arguments.input_sign = arguments.log2_done == 0 ? sign : 1;
      arguments.output_sign = ends && dense_.kind != Kind::c2r ? sign : 1;
      arguments.scale = ends ? execution.scale : 1;
      arguments.scale_f32 = static_cast<float>(arguments.scale);
      arguments.output =
          chain_.scratch_bytes > 0 && arguments.log2_done == 0 && !ends ? execution.workspace : execution.output;
      arguments.prefetch_bytes = input_bytes_of_tile(*kernel, dense_);
      arguments.prefetch_lead = chain_.prefetch_distance / arguments.prefetch_bytes;
      auto blocks = ceil_div<Word>(arguments.points, kernel->tile_points);
      if (kernel->design == Design::fused)
        blocks = start_schedule(arguments, static_cast<int>(blocks), execution.workspace, stream);
      void* parameter = &arguments;
      const BuiltLaunch launch(shape_of(*kernel, blocks), starts_early_, stream);
      check_cuda(cudaLaunchKernelExC(launch.get(), entry_of(*kernel), &parameter), "launching a kernel");
      arguments.input = arguments.output;
      arguments.log2_done += log2_of(kernel->length);
    }
  }

  // Returns the number of blocks.
  int start_schedule(KernelArguments& arguments, int tiles, void* workspace, cudaStream_t stream) const {
    auto* counters = reinterpret_cast<GroupProgress*>(static_cast<char*>(workspace) + chain_.scratch_bytes);
    clearer_.enqueue(counters, chain_.counter_bytes, stream);
    arguments.next_ticket = &counters->first_pass;
    arguments.progress = counters + 1;
    arguments.ring = workspace;
    // The batch's last share may be a smaller one.
    arguments.schedule = chain_.schedule;
    arguments.schedule.tiles = tiles;
    arguments.schedule.lag = std::min(chain_.schedule.lag, tiles);
    return arguments.schedule.tickets();
  }

  Dense dense_;
  Chain chain_;
  bool starts_early_;
  CounterClearer clearer_;
  std::vector<DeviceMemory> memory_;
  const void* spectrum_ = nullptr;
};

}  // namespace

std::unique_ptr<Runner> run_chain(const Dense& dense, const Chain& chain, Taps taps) {
  if (!std::ranges::all_of(chain.kernels, prepare)) return nullptr;
  return std::make_unique<ChainRunner>(dense, chain, taps);
}

}  // namespace onetrip::powers
