// Linear convolution of a signal with a filter, as scipy.signal.convolve defines it.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <bit>

#include "apply/commands.hpp"
#include "core/errors.hpp"
#include "core/files.hpp"
#include "core/output_file.hpp"
#include "fftmath/bits.hpp"
#include "formats/text_table.hpp"
#include "workloads/convolution.hpp"

namespace cufft_bench {
namespace {

TextTable read_samples(const std::string& path) {
  TextTable table = parse_text_table(read_text(path, max_text_bytes), path);
  if (table.columns > 2) {
    throw UsageError(
        fmt::format("{}: its lines hold {} values; give one sample a line, as one number or as real and imaginary",
                    path, table.columns));
  }
  if (table.columns == 2 && table.headings.size() == 2 &&
      (table.headings[0] == "im" || table.headings[0].starts_with("imag"))) {
    for (std::int64_t row = 0; row < table.rows; ++row) std::swap(table.values[2 * row], table.values[2 * row + 1]);
  }
  return table;
}

std::complex<double> sample(const TextTable& table, std::int64_t row) {
  return {table.values[row * table.columns], table.columns == 2 ? table.values[2 * row + 1] : 0};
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
std::string convolve(const Engine& engine, const TextTable& signal, const TextTable& taps, bool full) {
  ConvolutionFilter filter;
  for (std::int64_t row = 0; row < taps.rows; ++row) filter.taps.push_back(sample(taps, row));
  const std::int64_t full_length = signal.rows + taps.rows - 1;
  const Arrangement arrangement = arrange(engine, std::move(filter), full_length);

  std::vector<Real> values(2 * arrangement.points);
  auto* points = reinterpret_cast<std::complex<Real>*>(values.data());
  for (std::int64_t row = 0; row < signal.rows; ++row)
    points[arrangement.leading_zeros + row] = std::complex<Real>(sample(signal, row));
  engine.run(*arrangement.plan, values);

  std::string text;
  for (const std::complex<Real> point :
       full ? std::span(points, full_length) : std::span(points + (taps.rows - 1) / 2, signal.rows)) {
    if (signal.columns == 2 || taps.columns == 2) {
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
  const TextTable taps = read_samples(call.filter);
  const TextTable signal = read_samples(call.signal);
  const Engine engine(choice);
  with_real_type(engine.precision(),
                 [&]<class Real>(Real) { output.write(convolve<Real>(engine, signal, taps, call.mode == "full")); });
}

}  // namespace cufft_bench
