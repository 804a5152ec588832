// A libFuzzer target: any bytes give a consistent grid, signal or image, or a UsageError. docs/testing.md has the
// command.
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/errors.hpp"
#include "formats/pgm.hpp"
#include "formats/signal.hpp"

namespace cufft_bench {
namespace {

bool is_whole(const Numbers& numbers, int parts) {
  return numbers.rows > 0 && std::ssize(numbers.values) == numbers.rows * numbers.columns * parts &&
         std::ranges::all_of(numbers.values, [](double value) { return std::isfinite(value); });
}

bool grid_is_whole(std::string_view bytes) { return is_whole(parse_grid(bytes, "input"), 1); }

bool signal_is_whole(std::string_view bytes) { return is_whole(parse_signal(bytes, "input"), 2); }

bool pair_is_whole(std::string_view bytes) { return is_whole(parse_signal(bytes, "input", {.value = "2,a"}), 2); }

bool column_is_whole(std::string_view bytes) { return is_whole(parse_signal(bytes, "input", {.value = "a"}), 2); }

bool image_survives_writing(std::string_view bytes) {
  const GreyImage image = parse_pgm(bytes, "input");
  return parse_pgm(format_pgm(image), "output") == image;
}

}  // namespace
}  // namespace cufft_bench

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const auto holds : {cufft_bench::grid_is_whole, cufft_bench::signal_is_whole, cufft_bench::pair_is_whole,
                           cufft_bench::column_is_whole, cufft_bench::image_survives_writing}) {
    try {
      if (!holds({reinterpret_cast<const char*>(data), size})) std::abort();
    } catch (const cufft_bench::UsageError& error) {
      if (!std::string_view(error.what()).starts_with("input")) std::abort();
    }
  }
  return 0;
}
