// The Poisson solver on a text grid, with the two output formats of CuPoisson.
#include "workloads/poisson.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include "apply/commands.hpp"
#include "core/errors.hpp"
#include "core/files.hpp"
#include "core/output_file.hpp"
#include "formats/text_table.hpp"

namespace cufft_bench {
namespace {

template <class Real>
std::string as_text(const std::vector<Real>& u, const Shape& grid) {
  std::string text;
  for (std::int64_t y = 0; y < grid.height(); ++y) {
    for (std::int64_t x = 0; x < grid.width(); ++x) {
      if (y == 0 || x == 0 || y == grid.height() - 1 || x == grid.width() - 1) {
        text += "0 ";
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
  const TextTable f = parse_text_table(read_text(call.right_hand_side, max_text_bytes), call.right_hand_side);
  if (f.rows < 3 || f.columns < 3) {
    throw UsageError(fmt::format("{}: it has {} lines of {} values; with its border, a grid has 3 of each at least",
                                 call.right_hand_side, f.rows, f.columns));
  }
  const Engine engine(choice);
  const Shape grid(f.rows, f.columns);
  with_real_type(engine.precision(), [&]<class Real>(Real) {
    std::vector<Real> values(f.values.begin(), f.values.end());
    engine.run(*plan_poisson(engine.backend(), engine.problem(Kind::poisson, grid)), values);
    output.write(call.binary ? as_binary(values, grid) : as_text(values, grid));
  });
}

}  // namespace cufft_bench
