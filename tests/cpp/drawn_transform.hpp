// Random transforms with random layouts and routes, their data, and their right results by FFTW.
#pragma once

#include <random>

#include "onetrip/onetrip.h"
#include "onetrip/planner/arguments.hpp"

namespace onetrip {

// So small, by turns, that short transforms take several passes.
Card toy_card(unsigned seed);

// Each run of the product of `lengths`.
void fftw_in_place(std::vector<Complex<double>>& values, std::vector<int> lengths, int sign = -1);

onetrip_transform dense(onetrip_kind kind, const std::vector<Word>& shape, Word batch,
                        onetrip_precision precision = ONETRIP_F32);

// The planner's own choice.
Route planned_route(const Transform& transform, const Card& card);

class DrawnTransform {
 public:
  // Of about `most_points` at the most.
  DrawnTransform(unsigned seed, Word most_points);
  // With random data. Where `skipped` is not negative, it is a convolution.
  explicit DrawnTransform(const onetrip_transform& given, Word skipped = -1, unsigned seed = 0);

  // What the tests on a GPU run, of which every third is padded or a filtering.
  static DrawnTransform of_any_kind(unsigned seed, Word most_points) {
    return seed % 3 == 2 ? padded_or_filtering(seed, most_points) : DrawnTransform(seed, most_points);
  }
  // Odd seeds give a filtering, and even ones a transform whose input is padded.
  static DrawnTransform padded_or_filtering(unsigned seed, Word most_points);

  // One of the planner's outlines, with random choices.
  Route draw_route(const Card& card);
  // Few drawn routes are like these. An even seed gives a late exchange, and an odd one a shared window.
  static std::pair<DrawnTransform, Route> row_in_cluster(unsigned seed);

  // `memory` is a copy of `before` that the transform has run on. It throws if a byte outside the output changed.
  [[nodiscard]] double relative_error(const std::vector<char>& memory) const;
  [[nodiscard]] double tolerance() const;
  [[nodiscard]] Execution execution(char* memory, void* workspace) const;
  [[nodiscard]] std::string name() const;

  onetrip_transform description{};
  Transform transform;
  std::vector<Complex<double>> taps;
  std::array<Word, ONETRIP_MAX_RANK> input_lengths{};  // used where the transform is padded
  onetrip_filtering filtering{};                       // and where it takes spectra
  std::vector<char> before;                            // the input, the output, any spectra, and guards around them

 private:
  explicit DrawnTransform(unsigned seed) : random_(seed) {}
  Word draw(Word least, Word most) { return std::uniform_int_distribution<Word>(least, most)(random_); }
  void draw_description(Word most_points, bool filters = false);
  void draw_strides(bool output);
  void draw_filtering();
  void make_data(Word skipped);
  void make_data();
  // Fills the spectra, and multiplies each signal's bins in `values` by its own.
  void multiply_by_spectra(std::vector<Complex<double>>& values);

  std::mt19937 random_;
  Word input_at_ = 0;
  Word output_at_ = 0;
  Word spectra_at_ = 0;
  double sign_ = 1;
  double scale_ = 1;
  std::vector<std::pair<Word, Complex<double>>> expected_;  // by byte
};

}  // namespace onetrip
