// Linear convolution of a signal with a filter, as scipy.signal.convolve defines it.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "apply/commands.hpp"
#include "apply/warning.hpp"
#include "core/errors.hpp"
#include "core/files.hpp"
#include "core/output_file.hpp"
#include "fftmath/bits.hpp"
#include "formats/signal.hpp"
#include "formats/text_table.hpp"
#include "workloads/convolution/plan.hpp"

namespace cufft_bench {
namespace {

Signal read_signal(const std::string& path, const ColumnChoice& column) {
  Signal signal = parse_signal(read_text(path, max_text_bytes), path, column);
  for (const std::string& warning : signal.warnings) warn(warning);
  return signal;
}

// A plan, and where the signal lies in its input. The full convolution then starts its output.
struct Arrangement {
  std::unique_ptr<Plan> plan;
  std::int64_t leading_zeros = 0;
  std::int64_t points = 0;
};

Arrangement arrange(const Engine& engine, ConvolutionFilter filter, std::int64_t full_length) {
  const auto whole = std::max<std::int64_t>(2, std::bit_ceil<std::uint64_t>(full_length));
  const std::int64_t overlap = std::ssize(filter.taps) - 1;
  // In a block of at least twice the filter, half the points or more are kept.
  const auto block = std::max<std::int64_t>(4096, std::bit_ceil<std::uint64_t>(2 * overlap));
  if (block < whole) {
    try {
      filter.overlap_save = true;
      const std::int64_t blocks = ceil_div(full_length, block - overlap);
      return {plan_convolution(engine.backend(), engine.problem(Kind::convolve, block, blocks), filter), overlap,
              blocks * (block - overlap) + overlap};
    } catch (const Unsupported&) {
      filter.overlap_save = false;
    }
  }
  return {plan_convolution(engine.backend(), engine.problem(Kind::convolve, whole), filter), 0, whole};
}

template <class Real>
std::string convolve(const Engine& engine, const Signal& signal, const Signal& taps, bool full) {
  ConvolutionFilter filter;
  filter.taps = taps.samples;
  const std::int64_t full_length = std::ssize(signal.samples) + std::ssize(taps.samples) - 1;
  const Arrangement arrangement = arrange(engine, std::move(filter), full_length);

  std::vector<Real> values(2 * arrangement.points);
  auto* points = reinterpret_cast<std::complex<Real>*>(values.data());
  std::ranges::transform(signal.samples, points + arrangement.leading_zeros,
                         [](std::complex<double> sample) { return std::complex<Real>(sample); });
  engine.run(*arrangement.plan, values);

  std::string text;
  for (const std::complex<Real> point :
       full ? std::span(points, full_length)
            : std::span(points + (taps.samples.size() - 1) / 2, signal.samples.size())) {
    if (signal.is_complex || taps.is_complex) {
      fmt::format_to(std::back_inserter(text), FMT_COMPILE("{} {}\n"), point.real(), point.imag());
    } else {
      fmt::format_to(std::back_inserter(text), FMT_COMPILE("{}\n"), point.real());
    }
  }
  return text;
}

}  // namespace

void apply_convolution(const ConvolveCall& call, const EngineChoice& choice, const std::string& output_path) {
  const OutputFile output(output_path);
  const Signal taps = read_signal(call.filter, {"--filter_column", call.filter_column});
  const Signal signal = read_signal(call.signal, {"--column", call.column});
  const Engine engine(choice);
  with_real_type(engine.precision(),
                 [&]<class Real>(Real) { output.write(convolve<Real>(engine, signal, taps, call.mode == "full")); });
}

}  // namespace cufft_bench
