#include "onetrip/planner/arguments.hpp"

#include "onetrip/kernels/narrow.hpp"

namespace onetrip {

void set_arguments(FusedArguments& arguments, const Route& route, const Launch& launch, const Execution& execution,
                   std::span<const WindowTables> tables, bool& ascended) {
  ascended = !ascended || !launch.may_descend;
  static_cast<Arguments&>(arguments) = {};
  if (execution.expressions != nullptr) arguments.expressions = *execution.expressions;
  arguments.scatter = route.scatter;
  arguments.first_signal = static_cast<unsigned>(execution.first_signal * route.signals_within);
  arguments.tiles = static_cast<unsigned>(launch.passes.front().tiling.tiles);
  PassArguments* own = arguments.passes;
  for (const LaunchPass& pass : launch.passes) {
    const WindowTables table = pass.window < 0 || tables.empty() ? WindowTables{} : tables[pass.window];
    *own = {execution.address(pass.source),
            execution.address(pass.sink),
            {},
            pass.lag,
            static_cast<unsigned>(ascended ? 0 : pass.tiling.tiles - launch.descending_tiles(pass)),
            table.chirp_in,
            table.chirp_out,
            table.filter,
            table.slots};
    std::ranges::copy(pass.tiling.limits, own++->limits);
  }
  arguments.divides = std::abs(execution.scale) < 1;
  arguments.scale =
      execution.scale * divisor_in_f16(launch.passes.back().tile.stages.back().rested_after, arguments.divides);
  arguments.sign = static_cast<float>(execution.sign);
  arguments.scale_f32 = static_cast<float>(arguments.scale);
  const LaunchPass& first = launch.passes.front();
  arguments.source_end = execution.address(first.source) + launch.last_tile_offset;
  arguments.prefetch_lead = launch.prefetches() ? static_cast<unsigned>(launch.prefetch_lead) : arguments.tiles;
  arguments.groups = static_cast<unsigned>(launch.groups);
  arguments.slots = static_cast<unsigned>(launch.slots);
  if (launch.counter_bytes > 0)
    arguments.counters = reinterpret_cast<unsigned*>(execution.address({Buffer::workspace, launch.counter_offset}));
}

}  // namespace onetrip
