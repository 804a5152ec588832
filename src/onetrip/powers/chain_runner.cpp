#include "onetrip/powers/chain_runner.hpp"

#include <algorithm>

#include "onetrip/run/clear.hpp"
#include "onetrip/run/window_tables.hpp"

namespace onetrip::powers {
namespace {

int input_bytes_of_tile(const Kernel& kernel, const Dense& dense) {
  if (dense.kind == Kind::c2c) return kernel.tile_bytes();
  const Word pitch = dense.kind == Kind::c2r ? dense.length + 1 : dense.signal_pitch;
  return static_cast<int>(kernel.tile_bytes() / kernel.length * pitch);
}

class ChainRunner final : public Runner {
 public:
  ChainRunner(const Dense& dense, Chain chain, const Card& card, Taps taps) : dense_(dense), chain_(std::move(chain)) {
    for (const Kernel* kernel : chain_.kernels) {
      kernels.emplace_back(reinterpret_cast<const void*>(kernel->function),
                           BlockShape{kernel->threads, kernel->shared_bytes, kernel->cluster_blocks});
    }
    if (taps.empty()) return;
    const Window window{dense.length, dense.length, dense.length, {{dense.length, 1}}};
    const Transform transform{.kind = dense.kind, .precision = dense.precision, .axes = {}, .batches = {}};
    spectrum_ = make_tables(transform, window, taps, card, tables).filter;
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
        blocks = start_schedule(arguments, static_cast<int>(blocks), execution, stream);
      kernels[&kernel - chain_.kernels.data()].launch(blocks, &arguments, execution, stream);
      arguments.input = arguments.output;
      arguments.log2_done += log2_of(kernel->length);
    }
  }

  // Returns the number of blocks.
  int start_schedule(KernelArguments& arguments, int tiles, const Execution& execution, cudaStream_t stream) const {
    auto* counters = reinterpret_cast<GroupProgress*>(execution.address({Buffer::workspace, chain_.scratch_bytes}));
    clearer_.enqueue(counters, chain_.counter_bytes, execution, stream);
    arguments.next_ticket = &counters->first_pass;
    arguments.progress = counters + 1;
    arguments.ring = execution.workspace;
    // The batch's last share may be a smaller one.
    arguments.schedule = chain_.schedule;
    arguments.schedule.tiles = tiles;
    arguments.schedule.lag = std::min(chain_.schedule.lag, tiles);
    return arguments.schedule.tickets();
  }

  Dense dense_;
  Chain chain_;
  CounterClearer clearer_;
  const void* spectrum_ = nullptr;
};

}  // namespace

std::unique_ptr<Runner> run_chain(const Dense& dense, const Chain& chain, const Card& card, Taps taps) {
  auto runner = std::make_unique<ChainRunner>(dense, chain, card, taps);
  return runner->fits_context() ? std::move(runner) : nullptr;
}

}  // namespace onetrip::powers
