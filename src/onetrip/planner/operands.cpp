#include "onetrip/planner/operands.hpp"

#include "fftmath/radices.hpp"

namespace onetrip {
namespace {

using Value = Complex<double>;

// Decimation in time, of the points `stride` apart. `roots` has those of the whole length.
void transform(const Value* points, Word stride, Value* bins, Word length, const std::vector<Value>& roots) {
  if (length == 1) return void(*bins = *points);
  const int radix = least_prime_factor(static_cast<int>(length));
  const Word part = length / radix;
  for (int j = 0; j < radix; ++j) transform(points + j * stride, stride * radix, bins + j * part, part, roots);
  Value terms[max_radix];
  for (Word k = 0; k < part; ++k) {
    for (int j = 0; j < radix; ++j) terms[j] = bins[j * part + k] * roots[j * k * stride];
    for (int bin = 0; bin < radix; ++bin) {
      Value total = terms[0];
      for (int j = 1; j < radix; ++j) total = total + terms[j] * roots[j * bin % radix * part * stride];
      bins[bin * part + k] = total;
    }
  }
}

}  // namespace

Response response_of(const Window& window, Kind kind, Taps taps) {
  Response response{window.length,  window.signal, window.signal,
                    window.outputs, taps.data(),   static_cast<Word>(taps.size())};
  if (kind == Kind::c2r) std::swap(response.inputs, response.outputs);
  return response;
}

std::vector<Value> spectrum_of(const Response& response) {
  std::vector<Value> points(response.window);
  std::vector<Value> roots(response.window);
  for (Word place = 0; place < response.window; ++place) {
    points[place] = response(place);
    roots[place] = phase(-place, response.window);
  }
  std::vector<Value> bins(response.window);
  transform(points.data(), 1, bins.data(), response.window, roots);
  return bins;
}

Arguments arguments_of(const Launch& launch, const Execution& execution, std::span<const WindowTables> tables) {
  const auto address = [&](Place place) {
    const std::array<const void*, 3> starts{execution.input, execution.output, execution.workspace};
    return const_cast<char*>(static_cast<const char*>(starts.at(static_cast<int>(place.buffer)))) + place.offset;
  };
  Arguments arguments{};
  PassArguments* own = arguments.passes;
  for (const LaunchPass& pass : launch.passes) {
    const WindowTables table =
        pass.window < 0 || tables.empty() ? WindowTables{.filter = execution.spectra} : tables[pass.window];
    *own = {address(pass.source), address(pass.sink), {}, pass.lag, table.chirp_in, table.chirp_out, table.filter};
    std::ranges::copy(pass.tiling.limits, own++->limits);
  }
  arguments.sign = execution.sign;
  arguments.scale = execution.scale;
  arguments.sign_f32 = static_cast<float>(execution.sign);
  arguments.scale_f32 = static_cast<float>(execution.scale);
  const LaunchPass& first = launch.passes.front();
  arguments.source_end = address(first.source) + launch.last_tile_offset;
  arguments.prefetch_lead = static_cast<unsigned>(launch.prefetch_lead);
  arguments.groups = static_cast<unsigned>(launch.groups);
  arguments.slots = static_cast<unsigned>(launch.slots);
  if (launch.counter_bytes > 0)
    arguments.counters = reinterpret_cast<unsigned*>(address({Buffer::workspace, launch.counter_offset}));
  return arguments;
}

}  // namespace onetrip
