// Runs a route of the engine.
#include "onetrip/run/clear.hpp"
#include "onetrip/run/window_tables.hpp"

namespace onetrip {
namespace {

class RouteRunner final : public Runner {
 public:
  RouteRunner(const Transform& transform, const CompiledRoute& compiled, const Card& card, Taps taps)
      : route_(compiled.route) {
    for (const Launch* launch : route_.all_launches()) {
      kernels.emplace_back(compiled.code[kernels.size()], BlockShape{launch->threads, launch->shared_bytes,
                                                                     launch->cluster_blocks, launch->carve_out});
      if (launch->counter_bytes > 0) clearer_.emplace();
    }
    for (const Window& window : route_.windows) windows_.push_back(make_tables(transform, window, taps, card, tables));
  }

  [[nodiscard]] Word workspace_bytes() const override { return route_.workspace_bytes; }
  [[nodiscard]] std::string description() const override { return describe(route_); }

  void enqueue(const Execution& execution, cudaStream_t stream) const override {
    route_.for_each_launch(execution, [&](const Launch& launch, std::size_t number, const Execution& own) {
      const Arguments arguments = arguments_of(route_, launch, own, windows_);
      if (clearer_ && launch.counter_bytes > 0)
        clearer_->enqueue(arguments.counters, launch.counter_bytes, own, stream);
      kernels[number].launch(launch.blocks, &arguments, own, stream);
    });
  }

 private:
  Route route_;
  std::optional<CounterClearer> clearer_;
  std::vector<WindowTables> windows_;
};

}  // namespace

std::unique_ptr<Runner> run_route(const Transform& transform, const CompiledRoute& compiled, const Card& card,
                                  Taps taps) {
  return std::make_unique<RouteRunner>(transform, compiled, card, taps);
}

}  // namespace onetrip
