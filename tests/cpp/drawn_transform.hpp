// Random transforms with random layouts and routes, their data, and their right results by FFTW.
#pragma once

#include <random>

#include "onetrip/onetrip.h"
#include "onetrip/planner/operands.hpp"

namespace onetrip {

// So small, by turns, that short transforms take several passes.
Card toy_card(unsigned seed);

// The planner's own choice.
Route planned_route(const Transform& transform, const Card& card);

class DrawnTransform {
 public:
  // Of about `most_points` at the most.
  DrawnTransform(unsigned seed, Word most_points);
  // With random data. Where `skipped` is not negative, it is a convolution.
  explicit DrawnTransform(const onetrip_transform& given, Word skipped = -1, unsigned seed = 0);

  // One of the planner's outlines, with random choices.
  Route draw_route(const Card& card);

  // `memory` is a copy of `before` that the transform has run on. It throws if a byte outside the output changed.
  [[nodiscard]] double relative_error(const std::vector<char>& memory) const;
  [[nodiscard]] double tolerance() const;
  [[nodiscard]] Execution execution(char* memory, void* workspace) const;
  [[nodiscard]] std::string name() const;

  onetrip_transform description{};
  Transform transform;
  std::vector<Complex<double>> taps;
  std::vector<char> before;  // the input, the output, and guards around both

 private:
  Word draw(Word least, Word most) { return std::uniform_int_distribution<Word>(least, most)(random_); }
  void draw_description(Word most_points);
  void draw_strides(bool output);
  void make_data(Word skipped);

  std::mt19937 random_;
  Word input_at_ = 0;
  Word output_at_ = 0;
  double sign_ = 1;
  double scale_ = 1;
  std::vector<std::pair<Word, Complex<double>>> expected_;  // by byte
};

}  // namespace onetrip
