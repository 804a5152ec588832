// A low or high pass over a grey image, and a picture of its spectrum.
#include <algorithm>
#include <optional>

#include "apply/commands.hpp"
#include "apply/output_format.hpp"
#include "core/files.hpp"
#include "core/output_file.hpp"
#include "formats/pgm.hpp"

namespace cufft_bench {
namespace {

// The image as complex points, after `plan`.
template <class Real>
std::vector<Real> through(const Engine& engine, const std::unique_ptr<Plan>& plan, const GreyImage& image) {
  std::vector<Real> values(2 * image.pixels.size());
  for (std::size_t pixel = 0; pixel < image.pixels.size(); ++pixel) values[2 * pixel] = image.pixels[pixel];
  engine.run(*plan, values);
  return values;
}

template <class Real>
GreyImage filtered(const Engine& engine, GreyImage image, Mask mask) {
  const Problem problem = engine.problem(Kind::filter, {image.height, image.width});
  const auto values = through<Real>(engine, plan_image_filter(engine.backend(), problem, mask), image);
  for (std::size_t pixel = 0; pixel < image.pixels.size(); ++pixel) {
    image.pixels[pixel] = std::lround(std::clamp<Real>(values[2 * pixel], 0, image.maxval));
  }
  return image;
}

// log(1 + magnitude) with frequency 0 in the middle, scaled so that the largest bin is white.
template <class Real>
GreyImage spectrum_of(const Engine& engine, GreyImage image) {
  const auto bins =
      through<Real>(engine, engine.backend().plan(engine.problem(Kind::c2c, {image.height, image.width})), image);
  const auto level = [&](std::int64_t bin) { return std::log1p(std::hypot(bins[2 * bin], bins[2 * bin + 1])); };
  // No pixel is negative, so the largest bin is the first.
  const double scale = level(0) > 0 ? image.maxval / level(0) : 0;
  for (std::int64_t y = 0; y < image.height; ++y) {
    const std::int64_t row = (y + image.height / 2) % image.height * image.width;
    for (std::int64_t x = 0; x < image.width; ++x) {
      image.pixels[row + (x + image.width / 2) % image.width] =
          std::lround(std::min<double>(scale * level(y * image.width + x), image.maxval));
    }
  }
  return image;
}

}  // namespace

void apply_filter(const FilterCall& call, const EngineChoice& choice, const std::string& output_path) {
  for (const std::string& path : {output_path, call.spectrum}) format_of(path, {});
  const OutputFile output(output_path);
  std::optional<OutputFile> spectrum_output;
  if (!call.spectrum.empty()) spectrum_output.emplace(call.spectrum);
  const GreyImage image = parse_pgm(read_text(call.image, max_pgm_bytes), call.image);
  const Engine engine(choice);
  with_real_type(engine.precision(), [&]<class Real>(Real) {
    const std::string result = format_pgm(filtered<Real>(engine, image, call.mask));
    if (!spectrum_output) return output.write(result);
    OutputFile::write_together({{&output, result}, {&*spectrum_output, format_pgm(spectrum_of<Real>(engine, image))}});
  });
}

}  // namespace cufft_bench
