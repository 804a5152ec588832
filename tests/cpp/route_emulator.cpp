#include "route_emulator.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <stdexcept>

#include "drawn_transform.hpp"
#include "onetrip/kernels/stage.hpp"
#include "onetrip/kernels/tickets.hpp"
#include "onetrip/planner/launches.hpp"

namespace onetrip {
namespace {

// The arithmetic is in double whatever the data's precision, which halves the time to compile every radix.
using Butterfly = void (*)(const Stage&, Complex<double>*, double, const Filter<double>&);

Butterfly butterfly_of(const Stage& stage) {
  static const auto table = [] {
    std::array<std::array<Butterfly, 4>, max_radix + 1> all{};
    unrolled<max_radix + 1, 1>([&](auto constant) {
      constexpr int radix = decltype(constant)::value;
      all[radix] = {compute<radix, operation::transform, double>, compute<radix, operation::from_reals, double>,
                    compute<radix, operation::to_reals, double>, compute<radix, operation::convolve, double>};
    });
    return all;
  }();
  return table.at(stage.radix).at(stage.operation);
}

// With clusters, `tile` is the first of its cluster.
template <class Real>
void run_tile(const Program& program, const Launch& launch, const Arguments& arguments, int number, unsigned tile) {
  const Pass& pass = program.passes[number];
  // Bytes of all ones are NaN, and AddressSanitizer guards the end.
  std::vector shared(program.cluster_blocks, std::vector<char>(launch.shared_bytes, -1));
  std::array<char*, max_cluster_blocks> cluster{};
  std::array<Word, max_cluster_blocks> delivered{};
  std::vector<TileFrame<Real>> frames;
  for (int block = 0; block < program.cluster_blocks; ++block) {
    cluster.at(block) = shared[block].data();
    frames.push_back(frame_of<Real>(pass, arguments.passes[number], arguments, tile + block, cluster[block]));
    frames.back().cluster = cluster.data();
    frames.back().delivered = delivered.data();
  }
  if (program.pass_count > 1) move_to_slot(frames[0], program, number, tile / pass.tiles);
  for (const Stage& stage : std::span(pass.stages, pass.stage_count)) {
    const auto compute = [&, butterfly = butterfly_of(stage)](Complex<Real>* points, Real turns,
                                                              const Filter<Real>& filter) {
      Complex<double> wide[max_radix];
      Complex<double> entries[max_radix];
      for (int j = 0; j < stage.radix; ++j) {
        wide[j] = complex_cast<double>(points[j]);
        if (stage.operation == operation::convolve) entries[j] = complex_cast<double>(filter.at(stage, j));
      }
      Stage dense;
      dense.twiddles = stage.twiddles;
      dense.filter.length = 0;
      dense.point.step[sum::filter] = 1;
      butterfly(dense, wide, turns, {entries, 0});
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
      for (unsigned thread = 0; thread < std::min<Word>(threads, stage.butterflies + 1); ++thread) {
        if (stage.wide) {
          run_stage<max_radix, 16, Word>(pass, stage, frames[block], thread, threads, block, compute, [](bool) {});
        } else {
          run_stage<max_radix, 16, int>(pass, stage, frames[block], thread, threads, block, compute, [](bool) {});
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

thread_local Stretch loaded;

template <class Real>
Complex<Real> note_load(const Operand& operand, const char* from) {
  loaded = {loaded.first != nullptr ? std::min(loaded.first, from) : from,
            std::max(loaded.end, from + element_bytes<Real>(operand))};
  return {};
}

// A prefetch outside the array could fault, and would leave no trace in the result.
template <class Real>
void check_prefetches(const Program& program, const Launch& launch, const Arguments& arguments) {
  loaded = {};
  std::vector<Stretch> stretches;
  for (unsigned number = 0; number < launch.blocks; ++number) {
    const auto tile = frame_of<Real>(program.passes[0], arguments.passes[0], arguments, number, nullptr);
    const unsigned block = number % launch.cluster_blocks;
    for (int thread = 0; thread < launch.threads; ++thread)
      visit_source<note_load<Real>, Word>(program.passes[0], tile, thread, launch.threads, block);
    if (const Stretch own = stretch_to_prefetch(program, tile, block); own.end <= arguments.source_end)
      stretches.push_back(own);
  }
  if (std::ranges::any_of(stretches, [](Stretch own) { return own.first < loaded.first || own.end > loaded.end; }))
    throw std::logic_error("a block prefetches outside the source");
}

template <class Real>
void run_launch(const Launch& launch, const Arguments& arguments) {
  const auto program = program_of(launch);
  if (launch.prefetch_bytes > 0) check_prefetches<Real>(*program, launch, arguments);
  if (program->pass_count == 1) {
    // Backwards, since blocks may run in any order.
    for (Word tile = launch.blocks; (tile -= launch.cluster_blocks) >= 0;)
      run_tile<Real>(*program, launch, arguments, 0, tile);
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
    run_tile<Real>(*program, launch, arguments, task.pass, task.tile);
    ++arguments.counters[progress_counter(task.tile / tiles, task.pass)];
    --left;
  }
  if (left != 0) throw std::logic_error("the launch has too few blocks");
}

template <class Real>
void run_route(const Route& route, Taps taps, const Execution& execution) {
  std::deque<std::vector<Complex<Real>>> memory;
  const auto fill = [&](Word count, const auto& entry) {
    auto& table = memory.emplace_back(count);
    for (Word index = 0; index < count; ++index) table[index] = complex_cast<Real>(entry(index));
    return table.data();
  };
  std::vector<WindowTables> tables;
  tables.reserve(route.windows.size());
  for (const Window& window : route.windows) {
    std::vector<Complex<double>> spectrum(window.length);
    for (Word place = 0; place < window.length; ++place) spectrum[place] = response_of(window, taps)(place);
    fftw_in_place(spectrum, {static_cast<int>(window.length)});
    tables.push_back({fill(window.signal, entering_chirp(window)), fill(window.signal, Chirp{window.signal}),
                      fill(window.length, table_order(window, spectrum.data()))});
  }
  route.for_each_launch(execution, [&](const Launch& launch, std::size_t /*number*/, const Execution& own) {
    run_launch<Real>(launch, arguments_of(route, launch, own, tables));
  });
}

}  // namespace

void emulate(const Transform& transform, const Route& route, Taps taps, const Execution& execution) {
  (transform.precision == Precision::f64 ? run_route<double> : run_route<float>)(route, taps, execution);
}

}  // namespace onetrip
