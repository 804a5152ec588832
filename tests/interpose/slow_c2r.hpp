// The stand-ins' C2R in f32, by its definition, so that what they do with the edge bins shows.
#pragma once

#include <complex>
#include <cstdint>
#include <numbers>
#include <vector>

enum class EdgeRule : std::uint8_t { ignored, packed, unheard_of };

// Of `batch` contiguous images, whose real rows are padded in place.
struct SlowC2R {
  std::int64_t batch = 0;
  std::int64_t height = 1;
  std::int64_t width = 1;
  EdgeRule rule = EdgeRule::ignored;

  void run(const void* input, void* output) const {
    const std::int64_t bins = width / 2 + 1;
    const auto* first = static_cast<const std::complex<float>*>(input);
    const std::vector<std::complex<double>> spectra(first, first + batch * height * bins);
    for (std::int64_t row = 0; row < batch * height; ++row) {
      std::vector<std::complex<double>> line(bins);
      for (std::int64_t from = 0; from < height; ++from) {
        for (std::int64_t bin = 0; bin < bins; ++bin)
          line[bin] += spectra[(row - row % height + from) * bins + bin] * root(from * row, height);
      }
      if (rule != EdgeRule::ignored) line.front() -= line.back().imag();
      if (rule == EdgeRule::packed) line.back() -= line.front().imag();
      for (std::int64_t point = 0; point < width; ++point) {
        double sum = 0;
        for (std::int64_t bin = 0; bin < bins; ++bin)
          sum += (2 * bin % width == 0 ? 1 : 2) * (line[bin] * root(bin * point, width)).real();
        static_cast<float*>(output)[row * (input == output ? 2 * bins : width) + point] = static_cast<float>(sum);
      }
    }
  }

  static std::complex<double> root(std::int64_t power, std::int64_t order) {
    return std::polar(1.0, 2 * std::numbers::pi * static_cast<double>(power) / static_cast<double>(order));
  }
};
