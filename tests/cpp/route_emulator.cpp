#include "route_emulator.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <stdexcept>

#include "onetrip/kernels/stage.hpp"
#include "onetrip/kernels/tickets.hpp"
#include "onetrip/planner/launches.hpp"
#include "onetrip/planner/rader.hpp"

namespace onetrip {
namespace {

// The arithmetic is in double whatever the data's precision, which halves the time to compile every radix.
using Butterfly = void (*)(Complex<double>*, Word, double);

Butterfly butterfly_of(const Stage& stage) {
  static const auto table = [] {
    std::array<std::array<Butterfly, 4>, max_radix + 1> all{};
    unrolled<max_radix + 1, 1>([&](auto constant) {
      constexpr int radix = decltype(constant)::value;
      all[radix] = {
          compute<radix, operation::transform, double, Word>, compute<radix, operation::from_reals, double, Word>,
          compute<radix, operation::to_reals, double, Word>, compute<radix, operation::transform, double, Word>};
    });
    return all;
  }();
  return table.at(stage.radix).at(stage.operation);
}

// With clusters, `tile` is the first of its cluster.
template <class Real>
void run_tile(const Program& program, const Launch& launch, const Arguments& arguments, const Scope& scope, int number,
              unsigned tile) {
  const Pass& pass = program.passes[number];
  // Bytes of all ones are NaN, and AddressSanitizer guards the end.
  std::vector shared(program.cluster_blocks, std::vector<char>(launch.shared_bytes, -1));
  std::array<char*, max_cluster_blocks> cluster{};
  std::array<Word, max_cluster_blocks> delivered{};
  std::vector<TileFrame<Real>> frames;
  for (int block = 0; block < program.cluster_blocks; ++block) {
    cluster.at(block) = shared[block].data();
    frames.push_back(frame_of<Real>(pass, arguments.passes[number], arguments, scope, tile + block, cluster[block]));
    frames.back().cluster = cluster.data();
    frames.back().delivered = delivered.data();
  }
  if (program.pass_count > 1) move_to_slot(frames[0], program, number, tile / pass.tiles);
  for (const Stage& stage : std::span(pass.stages, pass.stage_count)) {
    const auto compute = [&, butterfly = butterfly_of(stage)](Complex<Real>* points, bool again, Real turns) {
      Complex<double> wide[max_radix];
      for (int j = 0; j < stage.radix; ++j) wide[j] = complex_cast<double>(points[j]);
      butterfly(wide, twiddles_of(stage, again), turns);
      for (int j = 0; j < stage.radix; ++j) points[j] = complex_cast<Real>(wide[j]);
    };
    // Threads run one after another here, so a stage that reshuffles gets separate memory for its other blocks.
    auto others = reshuffles(stage) ? shared : decltype(shared){};
    for (std::size_t block = 0; block < others.size(); ++block) {
      if (stage.butterflies > stage.together * program.threads) throw std::logic_error("a reshuffle has two rounds");
      std::ranges::fill((stage.sink.remote > 0 ? others : shared)[block], -1);
      cluster.at(block) = others[block].data();
    }
    const auto threads = static_cast<unsigned>(program.threads);
    for (unsigned block = 0; block < frames.size(); ++block) {
      if (const TileFrame<Real>& frame = frames[block]; copies_whole_stretch(pass, stage, frame)) {
        const Sums<int> start{};
        std::memcpy(frame.address(stage, sum::sink, start, 0), frame.address(stage, sum::source, start, 0),
                    stage.stretch);
        continue;
      }
      for (unsigned thread = 0; thread < std::min<Word>(threads, stage.butterflies + 1); ++thread) {
        if (stage.wide) {
          run_stage<max_radix, 16, ability::all, Word>(pass, stage, frames[block], thread, threads, block, compute,
                                                       [](bool) {});
        } else {
          run_stage<max_radix, 16, ability::all, int>(pass, stage, frames[block], thread, threads, block, compute,
                                                      [](bool) {});
        }
      }
    }
    for (int block = 0; stage.sink.remote > 0 && block < program.cluster_blocks; ++block) {
      if (delivered.at(block) != bytes_sent_to<Real>(stage, block))
        throw std::logic_error("a block waits for another number of bytes than it is sent");
      if (reshuffles(stage)) std::ranges::copy(others[block], shared[block].begin());
    }
  }
  if (number + 1 == program.pass_count && program.discards > 0)
    std::memset(const_cast<char*>(frames[0].source), -1, round_up(program.discards, 128));
}

// From the lowest element to the start of the highest.
thread_local Stretch loaded;

template <class Real>
Complex<Real> note_load(const Storage& /*storage*/, const char* from) {
  loaded = {loaded.first != nullptr ? std::min(loaded.first, from) : from, std::max(loaded.end, from)};
  return {};
}

// A prefetch outside the array could fault, and would leave no trace in the result.
template <class Real>
void check_prefetches(const Program& program, const Launch& launch, const Arguments& arguments,
                      const Scope& real_scope) {
  // `visit_source` sees only an array that is loaded ahead, which one that needs converting is not.
  ExpressionTable table = real_scope.table;
  if (table.operations[0].code == ONETRIP_LOAD) table.operations[0].code = given;
  const Scope scope{table, real_scope.arguments};
  loaded = {};
  std::vector<Stretch> stretches;
  for (unsigned number = 0; number < arguments.tiles; ++number) {
    const auto tile = frame_of<Real>(program.passes[0], arguments.passes[0], arguments, scope, number, nullptr);
    const unsigned block = number % launch.cluster_blocks;
    for (int thread = 0; thread < launch.threads; ++thread)
      visit_source<note_load<Real>, ability::all, Word>(program.passes[0], tile, thread, launch.threads, block);
    // No block prefetches the first tile.
    if (const Stretch own = stretch_to_prefetch(program, tile, block);
        tile.number >= static_cast<unsigned>(launch.cluster_blocks) && own.end <= arguments.source_end)
      stretches.push_back(own);
  }
  const Word element = element_bytes(program.passes[0].stages[0].source, launch.point_bytes);
  if (std::ranges::any_of(stretches,
                          [&](Stretch own) { return own.first < loaded.first || own.end - element > loaded.end; }))
    throw std::logic_error("a block prefetches outside the source");
}

template <class Real>
void run_launch(const Launch& launch, const Arguments& arguments, Scope scope) {
  const auto program = program_of(launch);
  if (launch.prefetch_bytes > 0) check_prefetches<Real>(*program, launch, arguments, scope);
  if (program->pass_count == 1) {
    // Backwards, since blocks may run in any order.
    for (Word tile = launch.blocks; (tile -= launch.cluster_blocks) >= 0;) {
      for (scope.round = 0; tile + scope.round * launch.blocks < arguments.tiles; ++scope.round)
        run_tile<Real>(*program, launch, arguments, scope, 0, tile + scope.round * launch.blocks);
    }
    return;
  }
  std::memset(arguments.counters, 0, launch.counter_bytes);
  Word left = launch.groups * round_tickets(*program);
  for (unsigned ticket = 0; ticket < launch.blocks; ++ticket) {
    const Task task = task_of(*program, arguments, ticket);
    const Word tiles = program->passes[task.pass].tiles;
    if (task.tile < 0 || task.tile >= tiles * launch.groups) continue;
    const Awaited awaited = awaited_by(*program, arguments, task.pass, task.tile / tiles);
    if (arguments.counters[awaited.counter] < awaited.tiles) throw std::logic_error("a tile waits for a later ticket");
    run_tile<Real>(*program, launch, arguments, scope, task.pass, task.tile);
    ++arguments.counters[progress_counter(task.tile / tiles, task.pass)];
    --left;
  }
  if (left != 0) throw std::logic_error("the launch has too few blocks");
}

template <class Real>
void run_route(const Route& route, const ExpressionTable& table, Taps taps, const Execution& execution) {
  std::deque<std::vector<Complex<Real>>> memory;
  const auto fill = [&](Word count, const auto& entry) {
    auto& entries = memory.emplace_back(count);
    for (Word index = 0; index < count; ++index) entries[index] = complex_cast<Real>(entry(index));
    return entries.data();
  };
  std::vector<WindowTables> tables;
  tables.reserve(route.windows.size());
  std::deque<RadersTables> raders;
  for (const Window& window : route.windows) {
    raders.push_back(raders_tables(window));
    const Response response = response_of(window, window.is_raders() ? raders.back().taps : taps);
    std::vector<Complex<double>> spectrum(window.length);
    for (Word place = 0; place < window.length; ++place) spectrum[place] = response(place);
    fftw_in_place(spectrum, {static_cast<int>(window.length)});
    tables.push_back({fill(window.signal, entering_chirp(window)), fill(window.signal, Chirp{window.signal}),
                      fill(window.length, table_order(window, spectrum.data())), raders.back().slots.data()});
  }
  // Either way, by turns.
  bool ascended = execution.sign > 0;
  route.for_each_launch(execution, [&](const Launch& launch, std::size_t /*number*/, const Execution& own) {
    FusedArguments arguments;
    set_arguments(arguments, route, launch, own, tables, ascended);
    run_launch<Real>(launch, arguments, {table, arguments.expressions});
  });
}

template <class Real>
void run_link(const Link& link, bool general, Taps taps, const Execution& execution) {
  if (const auto* route = std::get_if<Route>(&link.kernels))
    return run_route<Real>(*route, link.expressions ? link.expressions->table : ExpressionTable{}, taps, execution);
  if (const auto* steps = std::get_if<general::Steps>(&link.kernels))
    return emulate_steps(link.transform, *steps, taps, execution);
  constexpr int each = 2;
  const TabledArguments arguments = pointwise_arguments(link, execution, each);
  const auto run = general || std::get<Pointwise>(link.kernels).wide ? run_pointwise<each, Real, Word, std::uint64_t>
                                                                     : run_pointwise<each, Real, int, unsigned>;
  for (auto block = ceil_div<unsigned>(arguments.results * arguments.threads, pointwise_threads); block-- > 0;) {
    for (unsigned thread = 0; thread < pointwise_threads; ++thread)
      run(arguments.table, arguments, arguments.terms, block, thread);
  }
}

}  // namespace

void emulate(const Chain& chain, Taps taps, const Call& call) {
  chain.for_each_link(call, [&](const Link& link, std::size_t /*number*/, const Execution& execution) {
    (link.transform.precision == Precision::f64 ? run_link<double> : run_link<float>)(link, chain.general, taps,
                                                                                      execution);
  });
}

double emulated_error(const DrawnTransform& drawn, const Chain& chain) {
  std::vector<char> memory = drawn.before;
  std::vector<char> workspace(chain.workspace_bytes, -1);
  emulate(chain, drawn.job.taps, drawn.operands(memory.data(), workspace.data()).call());
  return drawn.relative_error(memory);
}

}  // namespace onetrip
