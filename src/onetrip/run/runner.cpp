#include "onetrip/run/runner.hpp"

#include "onetrip/general/kernel.hpp"
#include "onetrip/run/window_tables.hpp"

namespace onetrip {

Runner::Runner(CompiledChain compiled, const Card& card, Taps taps) : chain_(std::move(compiled.chain)) {
  for (const Link* link : chain_.all_launches()) {
    const Transform& transform = link->transform;
    const bool doubles = transform.precision == Precision::f64;
    ReadyLink& ready = links_.emplace_back(ReadyLink{kernels_.size(), {}});
    if (const auto* route = std::get_if<Route>(&link->kernels)) {
      for (const Launch* launch : route->all_launches()) {
        kernels_.emplace_back(compiled.code[kernels_.size()],
                              BlockShape{launch->threads, launch->shared_bytes, launch->cluster_blocks,
                                         launch->carve_out, launch->packs_clusters()});
        if (launch->counter_bytes > 0) clearer_.emplace();
      }
      for (const Window& window : route->windows)
        ready.windows.push_back(make_tables(transform, window, taps, card, tables));
    } else if (std::holds_alternative<general::Steps>(link->kernels)) {
      kernels_.emplace_back(general::kernel_for(doubles), BlockShape{.shared_bytes = card.shared_bytes_per_block});
      ready.windows.push_back(
          {.filter = taps.empty() ? nullptr : make_response(transform, general::window_of(transform), taps, tables)});
    } else if (chain_.general) {
      kernels_.emplace_back(general::pointwise_kernel_for(doubles), BlockShape{pointwise_threads});
    } else {
      kernels_.emplace_back(compiled.code[kernels_.size()], BlockShape{pointwise_threads});
    }
  }
}

void Runner::enqueue(const Call& call, cudaStream_t stream) const {
  bool ascended = true;
  chain_.for_each_link(call, [&](const Link& link, std::size_t place, Execution execution) {
    const ReadyLink& ready = links_[place];
    const Kernel* kernels = &kernels_[ready.first_kernel];
    if (const auto* route = std::get_if<Route>(&link.kernels)) {
      route->for_each_launch(execution, [&](const Launch& launch, std::size_t number, const Execution& own) {
        FusedArguments arguments;
        set_arguments(arguments, *route, launch, own, ready.windows, ascended);
        if (clearer_ && launch.counter_bytes > 0)
          clearer_->enqueue(arguments.counters, launch.counter_bytes, own, stream);
        kernels[number].launch(launch.blocks, &arguments, own, stream);
      });
    } else if (const auto* steps = std::get_if<general::Steps>(&link.kernels)) {
      execution.filter = ready.windows.front().filter;
      steps->for_each_launch(
          execution, [&](const general::StepLaunch& launch, std::size_t /*number*/, const Execution& own) {
            const general::Step step = bound(launch, own, link.transform.point_bytes());
            kernels->launch(launch.blocks, {launch.size.threads, launch.size.shared_bytes}, &step, own, stream);
          });
    } else {
      ascended = true;
      const TabledArguments arguments =
          pointwise_arguments(link, execution, points_of_thread(link.transform.point_bytes(), chain_.general));
      kernels->launch(ceil_div<Word>(arguments.results * arguments.threads, pointwise_threads), &arguments, execution,
                      stream);
    }
  });
}

}  // namespace onetrip
