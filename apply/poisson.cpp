// The Poisson solver on a text grid, with the two output formats of CuPoisson.
#include "workloads/poisson/plan.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "apply/commands.hpp"
#include "apply/warning.hpp"
#include "core/errors.hpp"
#include "core/files.hpp"
#include "core/output_file.hpp"
#include "formats/text_table.hpp"

namespace cufft_bench {
namespace {

// Six decimals round by up to this, whatever the solution's scale.
constexpr double rounding = 5e-7;

template <class Real>
void warn_of_lost_digits(const std::vector<Real>& u, const Shape& grid) {
  std::vector<double> sizes;
  for (std::int64_t y = 1; y < grid.height() - 1; ++y) {
    for (std::int64_t x = 1; x < grid.width() - 1; ++x) sizes.push_back(std::abs(u[y * grid.width() + x]));
  }
  const double largest = std::ranges::max(sizes);
  // Below a millionth of the largest, a value may be the transforms' own rounding.
  const auto zeroed =
      std::ranges::count_if(sizes, [&](double size) { return size < rounding && size > 1e-6 * largest; });
  if (zeroed == 0 && (largest == 0 || rounding < 1e-4 * largest)) return;
  warn(
      fmt::format("six decimals are too few for a solution whose largest value is {:.3g}, and print {} of its {} inner "
                  "values as zero; use --full_precision or --binary",
                  largest, zeroed, sizes.size()));
}

template <class Real>
std::string as_text(const std::vector<Real>& u, const Shape& grid, bool full_precision) {
  std::string text;
  for (std::int64_t y = 0; y < grid.height(); ++y) {
    for (std::int64_t x = 0; x < grid.width(); ++x) {
      if (y == 0 || x == 0 || y == grid.height() - 1 || x == grid.width() - 1) {
        text += "0 ";
      } else if (full_precision) {
        fmt::format_to(std::back_inserter(text), FMT_COMPILE("{} "), u[y * grid.width() + x]);
      } else {
        fmt::format_to(std::back_inserter(text), FMT_COMPILE("{:f} "), static_cast<double>(u[y * grid.width() + x]));
      }
    }
    text += '\n';
  }
  return text;
}

template <class Real>
std::string as_binary(const std::vector<Real>& u, const Shape& grid) {
  std::string bytes;
  const auto append = [&](auto value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof value); };
  append(static_cast<std::int32_t>(grid.width()));
  append(static_cast<std::int32_t>(grid.height()));
  for (std::int64_t x = 0; x < grid.width(); ++x) {
    for (std::int64_t y = 0; y < grid.height(); ++y) append(u[y * grid.width() + x]);
  }
  return bytes;
}

}  // namespace

void apply_poisson(const PoissonCall& call, const EngineChoice& choice, const std::string& output_path) {
  const OutputFile output(output_path);
  const TextTable f = parse_grid(read_text(call.right_hand_side, max_text_bytes), call.right_hand_side);
  if (f.rows < 3 || f.columns < 3) {
    throw UsageError(fmt::format("{}: it has {} lines of {} values; with its border, a grid has 3 of each at least",
                                 call.right_hand_side, f.rows, f.columns));
  }
  for (const std::string& warning : f.warnings) warn(warning);
  const Engine engine(choice);
  const Shape grid(f.rows, f.columns);
  with_real_type(engine.precision(), [&]<class Real>(Real) {
    std::vector<Real> values(f.values.begin(), f.values.end());
    engine.run(*plan_poisson(engine.backend(), engine.problem(Kind::poisson, grid)), values);
    output.write(call.binary ? as_binary(values, grid) : as_text(values, grid, call.full_precision));
    if (!call.binary && !call.full_precision) warn_of_lost_digits(values, grid);
  });
}

}  // namespace cufft_bench
