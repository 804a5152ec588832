// Linear convolution of a signal with a filter, as scipy.signal.convolve defines it.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "apply/commands.hpp"
#include "apply/output_format.hpp"
#include "apply/scaling.hpp"
#include "apply/warning.hpp"
#include "core/errors.hpp"
#include "core/files.hpp"
#include "core/output_file.hpp"
#include "fftmath/bits.hpp"
#include "formats/npy.hpp"
#include "formats/signal.hpp"
#include "formats/wav.hpp"
#include "workloads/convolution/plan.hpp"

namespace cufft_bench {
namespace {

Numbers read_signal(const std::string& path, const ColumnChoice& column) {
  Numbers signal = parse_signal(read_text(path, max_file_bytes), path, column);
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

// It scales its inputs.
template <class Real>
Numbers convolve(const Engine& engine, Numbers& signal, Numbers& taps, bool full) {
  const int signal_exponent = scale_to_one(signal.values);
  const int taps_exponent = scale_to_one(taps.values);
  ConvolutionFilter filter;
  for (std::int64_t tap = 0; tap < taps.rows; ++tap)
    filter.taps.emplace_back(taps.values[2 * tap], taps.values[2 * tap + 1]);
  const std::int64_t full_length = signal.rows + taps.rows - 1;
  const Arrangement arrangement = arrange(engine, std::move(filter), full_length);

  std::vector<Real> values(2 * arrangement.points);
  std::ranges::copy(signal.values, values.begin() + 2 * arrangement.leading_zeros);
  engine.run(*arrangement.plan, values);

  Numbers result{.rows = full ? full_length : signal.rows, .is_complex = signal.is_complex || taps.is_complex};
  const Real* first = &values[full ? 0 : (taps.rows - 1) / 2 * 2];
  result.values.resize(result.rows * (result.is_complex ? 2 : 1));
  for (std::size_t index = 0; index < result.values.size(); ++index)
    result.values[index] = first[result.is_complex ? index : 2 * index];
  scale_back(result.values, signal_exponent + taps_exponent, engine.precision(),
             (signal_exponent <= taps_exponent ? signal : taps).place);
  return result;
}

template <class Real>
std::string as_text(const Numbers& signal) {
  std::string text;
  for (std::size_t index = 0; index < signal.values.size(); ++index) {
    fmt::format_to(std::back_inserter(text), FMT_COMPILE("{}"), static_cast<Real>(signal.values[index]));
    text += signal.is_complex && index % 2 == 0 ? ' ' : '\n';
  }
  return text;
}

// 0 if nothing tells.
int common_rate(const ConvolveCall& call, const Numbers& signal, const Numbers& taps) {
  const int rate = std::max({signal.rate, taps.rate, call.rate});
  for (const int other : {signal.rate, taps.rate, call.rate}) {
    if (other == 0 || other == rate) continue;
    throw UsageError(
        fmt::format("the sample rates {} and {} differ; resample one file, since fft_apply does not", other, rate));
  }
  return rate;
}

}  // namespace

void apply_convolution(const ConvolveCall& call, const EngineChoice& choice, const std::string& output_path) {
  const OutputFormat format = format_of(output_path, {OutputFormat::npy, OutputFormat::wav});
  const OutputFile output(output_path);
  Numbers taps = read_signal(call.filter, {"--filter_column", call.filter_column});
  Numbers signal = read_signal(call.signal, {"--column", call.column});
  const int rate = common_rate(call, signal, taps);
  if (format == OutputFormat::wav && rate == 0)
    throw UsageError("a WAV file needs a sample rate, and no input has one; give --rate");
  const Engine engine(choice);
  with_real_type(engine.precision(), [&]<class Real>(Real) {
    Numbers result = convolve<Real>(engine, signal, taps, call.mode == "full");
    result.rate = rate;
    if (format == OutputFormat::usual) return output.write(as_text<Real>(result));
    output.write((format == OutputFormat::npy ? format_npy : format_wav)(result, std::is_same_v<Real, double>));
  });
}

}  // namespace cufft_bench
