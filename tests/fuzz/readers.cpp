// A libFuzzer target: any bytes give a consistent table, signal or image, or a UsageError. docs/testing.md has the
// command.
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/errors.hpp"
#include "formats/pgm.hpp"
#include "formats/signal.hpp"
#include "formats/text_table.hpp"

namespace cufft_bench {
namespace {

bool table_is_consistent(std::string_view text) {
  const TextTable table = parse_grid(text, "input");
  return table.rows > 0 && std::ssize(table.values) == table.rows * table.columns &&
         std::all_of(table.values.begin(), table.values.end(), [](double value) { return std::isfinite(value); });
}

bool is_finite(const Signal& signal) {
  return !signal.samples.empty() && std::all_of(signal.samples.begin(), signal.samples.end(), [](auto sample) {
    return std::isfinite(sample.real()) && std::isfinite(sample.imag());
  });
}

bool signal_is_finite(std::string_view text) { return is_finite(parse_signal(text, "input")); }

bool column_is_finite(std::string_view text) { return is_finite(parse_signal(text, "input", {.value = "2,a"})); }

bool image_survives_writing(std::string_view bytes) {
  const GreyImage image = parse_pgm(bytes, "input");
  return parse_pgm(format_pgm(image), "output") == image;
}

}  // namespace
}  // namespace cufft_bench

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const auto holds : {cufft_bench::table_is_consistent, cufft_bench::signal_is_finite,
                           cufft_bench::column_is_finite, cufft_bench::image_survives_writing}) {
    try {
      if (!holds({reinterpret_cast<const char*>(data), size})) std::abort();
    } catch (const cufft_bench::UsageError& error) {
      if (!std::string_view(error.what()).starts_with("input")) std::abort();
    }
  }
  return 0;
}
