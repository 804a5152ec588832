#include "onetrip/planner/estimate.hpp"

#include <cmath>
#include <numeric>
#include <span>

#include "fftmath/bits.hpp"
#include "onetrip/kernels/stage.hpp"
#include "onetrip/planner/stage_work.hpp"

namespace onetrip {
namespace {

using namespace demand;

// The bytes of a window's tables, and of the arrays that all signals share, which L2 should keep for the next group.
double reread_bytes(const LaunchPass& pass, const Launch& launch) {
  double bytes = 0;
  for (const Stage& stage : pass.tile.stages) {
    const SideBytes side = side_bytes_of(stage);
    bytes += std::max(side.loaded - side.moved, 0.0) * static_cast<double>(pass.tiling.group_tiles);
    if (stage.source.chirped) bytes += static_cast<double>(stage.source.places * launch.point_bytes);
    if (stage.operation != operation::convolve || stage.filter.expressed()) continue;
    Word entries = stage.radix;
    for (const auto loops : {std::span(stage.loops, stage.loop_count), std::span(pass.tiling.grid)}) {
      for (const Loop& loop : loops) entries *= loop.step[sum::filter] != 0 ? loop.count : 1;
    }
    bytes += static_cast<double>(entries * launch.point_bytes);
  }
  return bytes;
}

// From 0 to 1, as `value` goes from `none` to `all`.
double ramp(double value, double none, double all) { return std::clamp((value - none) / (all - none), 0.0, 1.0); }

class LoadAdder {
 public:
  LoadAdder(const Launch& launch, Word footprint, const Card& card)
      : launch_(launch),
        l2_(static_cast<double>(card.l2_bytes)),
        sms_(static_cast<double>(card.sm_count)),
        cycle_(1 / static_cast<double>(card.megahertz)),
        dram_byte_(1e-3 / static_cast<double>(card.gigabytes_per_second)),
        l2_byte_(cycle_ / (sms_ * 13)),
        missing_(ramp(static_cast<double>(footprint) / l2_, 0.45, 1.2)),
        slow_(launch.point_bytes == 16 ? static_cast<double>(card.singles_per_double) - 1 : 0) {
    for (const LaunchPass& pass : launch.passes) {
      all_tiles_ += static_cast<double>(pass.tiling.tiles);
      if (joined()) reread_ += reread_bytes(pass, launch);
      for (const Stage& stage : pass.tile.stages)
        code_ += instructions_of(stage).all() * static_cast<double>(stage.together) / 1000;
    }
    // The busiest SM sets the time.
    sm_tiles_ = std::ceil(all_tiles_ / sms_);
    const int in_whole_clusters = sms_in_group * launch.resident_blocks / launch.cluster_blocks * launch.cluster_blocks;
    resident_ = std::min(sm_tiles_, in_whole_clusters / double{sms_in_group});
    waves_ = std::midpoint(std::ceil(sm_tiles_ / resident_), sm_tiles_ / resident_);
  }

  Load total() && {
    load_[fixed_launch] = 1;
    load_[fixed_code] = code_;
    for (const LaunchPass& pass : launch_.passes) {
      const Part part = part_of(pass);
      add_dram(part);
      add_l2(part);
      if (&pass != &launch_.passes.back()) add_rest_in_l2(part);
      // A first pass waits for its slot of a ring behind its first stage, if it has a second.
      if (&pass != &launch_.passes.front() || (launch_.slots > 0 && pass.tile.stages.size() == 1))
        load_[latency_poll] += part.waves;
      if (launch_.cluster_blocks > 1) add_exchanges(part);
      for (const Stage& stage : pass.tile.stages) add_stage(part, stage);
    }
    if (joined()) add_joins();
    // What one block after another takes, where an SM has few to overlap.
    const double serial = (load_[latency_issue] + moving_) / resident_;
    if (slow_ > 0) load_[latency_doubles] = serial;
    if (load_[latency_bulk] > 0) load_[latency_bulk_alone] = serial;
    if (launch_.cluster_blocks > 1 && sm_tiles_ > 1)
      load_[fixed_cluster_ramp] = serial * resident_ * resident_ / waves_;
    // Tables wait behind the prefetches.
    if (launch_.prefetches()) load_[latency_tables] = load_[l2_tables];
    // The blocks of the first wave all load, compute and store at the same time. Later ones drift apart.
    return {load_, 0.18 + 0.8 / (2.5 + sm_tiles_ / resident_) + 0.06 / resident_};
  }

 private:
  // A pass's part of the launch.
  struct Part {
    const LaunchPass& pass;
    Traffic read;
    Traffic written;
    double tiles;
    double overlap;    // so many of a tile's points read each element
    double from_dram;  // the share of the reads that miss L2
    double to_dram;
    double unfetched;  // the share that miss it, and that no prefetch has asked for
    double sm_cycle;   // the time of one cycle for each tile of an SM
    double waves;

    [[nodiscard]] const Stage& first() const { return pass.tile.stages.front(); }
    [[nodiscard]] const Stage& last() const { return pass.tile.stages.back(); }
  };

  [[nodiscard]] bool joined() const { return launch_.passes.size() > 1; }
  [[nodiscard]] double tile_bytes(const Part& part) const {
    return static_cast<double>(part.pass.tiling.points * launch_.point_bytes);
  }

  [[nodiscard]] Part part_of(const LaunchPass& pass) const {
    const auto tiles = static_cast<double>(pass.tiling.tiles);
    const auto overlap = static_cast<double>(std::max<Word>(pass.tile.stages.front().source.recurs, 1));
    const double from_dram = &pass == &launch_.passes.front() ? missing_ / overlap : 0;
    // A tile's first frame shares nothing.
    const auto frames = static_cast<double>(pass.tiling.width());
    return {.pass = pass,
            .read = traffic_of(pass, sum::source, launch_.point_bytes),
            .written = traffic_of(pass, sum::sink, launch_.point_bytes),
            .tiles = tiles,
            .overlap = frames * overlap / (frames + overlap - 1),
            .from_dram = from_dram,
            .to_dram = &pass == &launch_.passes.back() ? missing_ : 0,
            .unfetched = launch_.prefetches() ? 0 : from_dram,
            .sm_cycle = sm_tiles_ * tiles / all_tiles_ * cycle_,
            .waves = waves_ * tiles / all_tiles_};
  }

  void add_dram(const Part& part) {
    const double read = part.tiles * part.read.bytes * part.from_dram;
    const double written = part.tiles * part.written.bytes * part.to_dram;
    load_[dram_bytes] += (read + written) * dram_byte_;
    // Short runs cost the opening of DRAM's rows, which more bandwidth does not speed up. The blocks of one row fill
    // them together.
    const bool late = part.pass.tiling.sharing.late();
    const double run_byte = late ? dram_byte_ : l2_byte_;
    const double written_runs = written / part.written.tile_run * 64 * run_byte;
    load_[dram_short_reads] += read / part.read.tile_run * (part.read.alignment < 64 ? 128 : 64) * run_byte;
    load_[dram_short_writes] += written_runs;
    // Runs that end inside a sector leave the rest of it to another block.
    if (part.written.alignment < 32 && part.written.tile_run < 1024)
      load_[dram_shared_sectors] += part.tiles * part.written.bytes / part.written.tile_run * 128 * l2_byte_;
    if (joined()) {
      // A sector that another group fills up leaves L2 in between, and is read again.
      if (part.written.tile_run < 32) load_[dram_part_sectors] += written_runs;
      // Joined passes let L2 drop their lines early, before another block has used the rest.
      if (part.written.tile_run < 128) load_[fixed_half_lines] += written * 2 * run_byte;
      if (part.read.tile_run < 128) load_[fixed_half_line_reads] += read * 2 * run_byte;
    } else if (!late) {
      // Nor does bandwidth help while only a narrow band of columns is in flight.
      const double band = sms_ * resident_ / launch_.cluster_blocks * part.read.tile_run;
      load_[fixed_narrow_band] += read * 2 * ramp(band, 4096, 0) * std::max(0.0, l2_byte_ - dram_byte_);
      // Runs of one sector at both ends cost more than the sum of each end's.
      const double longer_run = std::max(part.read.tile_run, part.written.tile_run);
      load_[fixed_lone_sectors] += std::min(read, written) * l2_byte_ * ramp(longer_run, 64, 32);
    }
  }

  // L2 itself, and the way there.
  void add_l2(const Part& part) {
    const double read_sectors = part.read.units(32);
    const double read_lines = part.read.units(128);
    const double written_sectors = part.written.units(32);
    const double half_sector = part.tiles * 16 * l2_byte_;
    load_[fixed_l2_bytes] += (read_sectors / part.overlap + written_sectors) * half_sector / 4;
    load_[l2_written_sectors] += written_sectors * half_sector;
    load_[l2_few_writers] += written_sectors * half_sector * 256 / (resident_ * launch_.threads);
    // Parts of sectors cost more in large blocks, and most in those of overlapping frames.
    load_[part.first().source.recurs > 1 ? fixed_frame_bursts : fixed_partial_bursts] +=
        part.written.partial_sectors() * half_sector * launch_.threads / 256;
    // In a large tile, a bin's mirror image fills the rest of its sector much later.
    if (part.last().sink.folded() && launch_.cluster_blocks == 1 && !joined())
      load_[fixed_partial_tiles] +=
          part.written.partial_sectors() * half_sector * ramp(tile_bytes(part), 65536, 131072);
    if (part.pass.window >= 0 && launch_.tabled && part.first().source.windowed() + part.last().sink.windowed() < 2)
      load_[l2_tables] += part.tiles * tile_bytes(part) * l2_byte_;
    // Between an SM and L2, a request for a part of a line takes as long as one for all of it.
    load_[requests_read] += read_lines / part.overlap * 2 * part.sm_cycle;
    load_[requests_written] += part.written.units(128) * 2 * part.sm_cycle;
    // A load in flight holds a line of L1.
    if (part.first().stretch == 0) {
      load_[fixed_starved] +=
          read_lines * 12.8 / static_cast<double>(launch_.l1_bytes) * part.sm_cycle / cycle_ * (1 + 1.5 / resident_);
    }
    if (launch_.prefetches() && launch_.prefetch_bytes == 0) {
      load_[issue_prefetches] += part.read.bytes / part.overlap / launch_.point_bytes / 32 * part.sm_cycle *
                                 (part.first().source.folded() ? 2 : 1);
    }
    load_[latency_conflicts] += part.pass.tile.conflicts * tile_bytes(part) / 128 * part.sm_cycle;
    moving_ += part.waves * (read_sectors + written_sectors) * cycle_;
  }

  // Of what a joined pass hands on.
  void add_rest_in_l2(const Part& part) {
    const double bytes = part.tiles * part.written.bytes;
    const auto resting = static_cast<double>(launch_.resting_bytes);
    load_[dram_large_groups] += bytes * dram_byte_ * static_cast<double>(launch_.group_bytes) / l2_ * 4;
    load_[l2_crowding] += bytes * launch_.crowding * l2_byte_;
    load_[dram_spilled] += bytes * 2 * dram_byte_ * ramp(resting / l2_, 0.25, 0.58);
    load_[fixed_crowding_tables] +=
        bytes * 2 * dram_byte_ * ramp(reread_ / l2_, 0, 0.25) * ramp((resting + reread_) / l2_, 0.25, 0.58);
    if (launch_.discards > 0) return;
    load_[dram_spilled_ring] += bytes * dram_byte_ * (0.5 + resident_ / 8) *
                                ramp(static_cast<double>(launch_.slots * launch_.slot_bytes) / l2_, 0.2, 0.6);
  }

  void add_joins() {
    load_[fixed_counters] = 1;
    load_[fixed_joined_blocks] = load_[dram_bytes] * launch_.resident_blocks / 4;
    // With one group, each pass waits for the whole of the one before.
    if (launch_.groups == 1)
      load_[fixed_lone_group] = static_cast<double>((std::ssize(launch_.passes) - 1) * launch_.group_bytes) * l2_byte_;
    // A block with a small tile holds the memory of a large one.
    const auto points = [](const LaunchPass& pass) { return static_cast<double>(pass.tiling.points); };
    const auto [least, most] = std::ranges::minmax_element(launch_.passes, {}, points);
    load_[latency_uneven] = waves_ * (1 - points(*least) / points(*most));
  }

  // Between the blocks of a cluster.
  void add_exchanges(const Part& part) {
    const double size = launch_.cluster_blocks / double{sms_in_group};
    // A narrow point costs as much, since the requests count.
    const double remote = tile_bytes(part) * (1 - 1.0 / launch_.cluster_blocks) / 16 * part.sm_cycle;
    int exchanges = 0;
    for (const Stage& stage : part.pass.tile.stages) {
      if (stage.sink.remote > 0) load_[l2_remote_writes] += remote;
      if (stage.source.remote > 0) load_[l2_remote_reads] += remote * size;
      exchanges += stage.source.remote + stage.sink.remote > 0;
    }
    load_[fixed_cluster] = 1;
    load_[latency_cluster_writes] += part.written.units(128) * 2 * part.sm_cycle * size;
    const bool late = part.pass.tiling.sharing.late();
    // Each block waits for the slowest one's loads, and for what it then fetches.
    if (late) load_[latency_late_reads] += part.read.units(128) * 2 * part.sm_cycle;
    if (late && part.pass.tile.stages[1].sink.remote == 0) load_[fixed_late_fetches] += remote / resident_;
    // With fewer than four warps, a block has little else to do while it waits for the others.
    if (late || exchanges > 1) load_[fixed_thin_fetches] += remote * std::max(0.0, 128.0 / launch_.threads - 1);
    load_[fixed_window_fetches] += (exchanges - 1) * remote / 2 / std::sqrt(resident_);
    load_[l1_remote] += exchanges * remote / 4;
    load_[latency_remote] += exchanges * remote / 2 / resident_;
    load_[latency_cluster_blocks] += exchanges * part.waves * size;
    // After the first wave, a cluster starts only once all the blocks of another have run to their end.
    load_[latency_later_clusters] += exchanges * (part.waves - 1) * size * code_;
  }

  void add_stage(const Part& part, const Stage& stage) {
    if (stage.stretch > 0) {
      load_[latency_bulk] += part.waves;
      if (stage.source.global) load_[latency_dram] += part.waves * part.unfetched;
      return;
    }
    const auto radix = static_cast<double>(stage.radix);
    const Instructions each = instructions_of(stage);
    const auto warps = static_cast<double>(ceil_div<Word>(own_butterflies(stage), 32));
    const double issued = warps / 4 * part.sm_cycle;
    load_[issue_arithmetic] += (each.arithmetic + each.twiddles) * issued;
    load_[issue_double] += (each.arithmetic + each.twiddles) * issued * slow_;
    // A cluster waits for the block that has the edges.
    if (stage.source.folding.pairs_edges || stage.sink.folding.pairs_edges || stage.filter.folding.pairs_edges)
      load_[issue_edges] += each.folds * issued * (1 + launch_.cluster_blocks / 8.0);
    // Code that outgrows the instruction cache runs slower.
    load_[issue_code] += each.all() * issued * 2 * ramp(code_, 1.8, 7.8);

    const double wavefronts = warps * launch_.point_bytes / 4 * part.sm_cycle;
    const Word shared_points = (stage.source.global ? 0 : points_at(stage, sum::source)) +
                               (stage.sink.global ? 0 : points_at(stage, sum::sink));
    // The more warps meet at a barrier, the more of them then want shared memory at once.
    load_[l1_shared] += wavefronts * static_cast<double>(shared_points) * (1 + launch_.threads / 1800.0);
    load_[l1_tables] += wavefronts * radix *
                        (stage.operation == operation::convolve && !stage.filter.expressed()
                             ? 1
                             : 0.5 * static_cast<double>(stage.source.chirped + stage.sink.chirped));
    const double conflicts = permuted_conflicts(stage, launch_.point_bytes) * wavefronts *
                             static_cast<double>(points_at(stage, stage.sink.permuted ? sum::sink : sum::source));
    load_[l1_permuted] += conflicts;
    if (stage.source.remote + stage.sink.remote > 0) load_[l2_remote_permuted] += conflicts * 8;
    const SideBytes side = side_bytes_of(stage);
    load_[dram_bytes] += part.tiles * side.moved * missing_ * dram_byte_;
    // L1 keeps what frames are multiplied by.
    if (stage.source.recurs <= 1 || side.moved > 0) load_[l2_tables] += part.tiles * side.sectors * l2_byte_;
    load_[l1_tables] += side.lines / 128 * part.sm_cycle;

    const double turns = part.waves * static_cast<double>(ceil_div<Word>(own_butterflies(stage), launch_.threads));
    const double rounds = part.waves * static_cast<double>(ceil_div<Word>(stage.slab, launch_.threads * stage.blocks));
    const double work = (each.all() + (each.arithmetic + each.twiddles) * slow_) * cycle_;
    if (stage.source.global || (stage.operation == operation::convolve && launch_.tabled) || stage.sink.chirped)
      load_[latency_loads] += rounds;
    if (side.loaded > 0) load_[latency_loads] += turns * std::ceil(radix / 16);
    if (stage.source.folding.pairs_edges && stage.point.step[sum::frequency + 2] == 0)
      load_[latency_edges] += turns * std::ceil(radix / 8);
    if (stage.source.global) load_[latency_dram] += rounds * part.unfetched;
    load_[latency_turns] += rounds;
    load_[latency_code] += part.waves * each.all() * static_cast<double>(stage.together) / 1000;
    load_[latency_thread] += turns * work;
    load_[latency_issue] += part.waves * std::ceil(warps / 4) * work;
  }

  const Launch& launch_;
  double l2_;  // in bytes
  double sms_;
  // In microseconds. L2's byte is at the rate at which a copy through DRAM runs.
  double cycle_;
  double dram_byte_;
  double l2_byte_;
  double missing_;  // the share of the route's memory that L2 cannot keep
  double slow_;     // how many more issue slots a number takes than in f32
  double all_tiles_ = 0;
  double reread_ = 0;
  double code_ = 0;  // in thousands of instructions
  double sm_tiles_ = 0;
  double resident_ = 0;
  double waves_ = 0;
  double moving_ = 0;  // the time in which one block after another loads and stores
  std::array<double, count> load_{};
};

}  // namespace

Load load_of(const Launch& launch, Word footprint, const Card& card) {
  return LoadAdder(launch, footprint, card).total();
}

double microseconds_of(const Load& load) {
  std::array<double, static_cast<int>(Resource::count)> busy{};
  for (int i = 0; i < demand::count; ++i)
    busy[static_cast<int>(weights[i].resource)] += weights[i].value * load.amounts[i];
  busy[static_cast<int>(Resource::latency)] += load.exposed * std::accumulate(busy.begin() + 1, busy.end() - 1, 0.0);
  double powers = 0;
  for (std::size_t i = 1; i < busy.size(); ++i) powers += std::pow(busy[i], smoothness);
  return busy[0] + std::pow(powers, 1 / smoothness);
}

}  // namespace onetrip
