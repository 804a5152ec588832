// The Poisson solver on a grid. Its text and binary outputs are laid out as CuPoisson's.
#include "workloads/poisson/plan.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>

#include "apply/commands.hpp"
#include "apply/output_format.hpp"
#include "apply/scaling.hpp"
#include "apply/warning.hpp"
#include "core/errors.hpp"
#include "core/files.hpp"
#include "core/output_file.hpp"
#include "formats/npy.hpp"
#include "formats/signal.hpp"

namespace cufft_bench {
namespace {

template <class Real>
std::string as_text(const Numbers& u, std::optional<int> decimals) {
  std::string text;
  for (std::int64_t y = 0; y < u.rows; ++y) {
    for (std::int64_t x = 0; x < u.columns; ++x) {
      const auto value = static_cast<Real>(u.values[y * u.columns + x]);
      if (y == 0 || x == 0 || y == u.rows - 1 || x == u.columns - 1) {
        text += "0 ";
      } else if (decimals) {
        fmt::format_to(std::back_inserter(text), FMT_COMPILE("{:.{}f} "), static_cast<double>(value), *decimals);
      } else {
        fmt::format_to(std::back_inserter(text), FMT_COMPILE("{} "), value);
      }
    }
    text += '\n';
  }
  return text;
}

template <class Real>
std::string as_binary(const Numbers& u) {
  std::string bytes;
  const auto append = [&](auto value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof value); };
  append(static_cast<std::int32_t>(u.columns));
  append(static_cast<std::int32_t>(u.rows));
  for (std::int64_t x = 0; x < u.columns; ++x) {
    for (std::int64_t y = 0; y < u.rows; ++y) append(static_cast<Real>(u.values[y * u.columns + x]));
  }
  return bytes;
}

// Turns f into u.
template <class Real>
void solve(const Engine& engine, Numbers& grid) {
  // The border is ignored, so it must not set the scale.
  std::fill_n(grid.values.begin(), grid.columns, 0);
  std::fill_n(grid.values.rbegin(), grid.columns, 0);
  for (std::int64_t y = 1; y < grid.rows; ++y) grid.values[y * grid.columns - 1] = grid.values[y * grid.columns] = 0;
  const int exponent = scale_to_one(grid.values);
  std::vector<Real> values(grid.values.begin(), grid.values.end());
  engine.run(*plan_poisson(engine.backend(), engine.problem(Kind::poisson, {grid.rows, grid.columns})), values);
  std::ranges::copy(values, grid.values.begin());
  scale_back(grid.values, exponent, engine.precision(), grid.place);
}

}  // namespace

void apply_poisson(const PoissonCall& call, const EngineChoice& choice, const std::string& output_path) {
  const OutputFormat format =
      call.binary || call.decimals ? format_of(output_path, {}) : format_of(output_path, {OutputFormat::npy});
  const OutputFile output(output_path);
  Numbers grid = parse_grid(read_text(call.right_hand_side, max_file_bytes), call.right_hand_side);
  if (grid.rows < 3 || grid.columns < 3) {
    throw UsageError(fmt::format("{}: it has {} lines of {} values; with its border, a grid has 3 of each at least",
                                 call.right_hand_side, grid.rows, grid.columns));
  }
  for (const std::string& warning : grid.warnings) warn(warning);
  const Engine engine(choice);
  with_real_type(engine.precision(), [&]<class Real>(Real) {
    solve<Real>(engine, grid);
    if (format == OutputFormat::npy) return output.write(format_npy(grid, std::is_same_v<Real, double>));
    output.write(call.binary ? as_binary<Real>(grid) : as_text<Real>(grid, call.decimals));
  });
}

}  // namespace cufft_bench
