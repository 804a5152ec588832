// Random transforms with random layouts and routes, their data, and their right results by FFTW.
#pragma once

#include <functional>
#include <random>

#include "onetrip/fusion/chain.hpp"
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
Chain planned_chain(const Job& job, const Card& card);

// The route of a chain's first transform.
const Route& route_in(const Chain& chain);

Complex<double> element_at(const Access& array, const char* from);

// What one execution is given.
struct Operands {
  std::vector<void*> arrays;
  std::vector<double> scalars;
  void* workspace;
  double sign;
  double scale;
  void* input = arrays.front();
  void* output = arrays.at(arrays.size() > 1 ? 1 : 0);

  [[nodiscard]] Call call() const { return {arrays.data(), scalars.data(), workspace, sign, scale}; }
};

class DrawnTransform {
 public:
  // Of about `most_points` at the most.
  DrawnTransform(unsigned seed, Word most_points);
  // With random data. Where `skipped` is not negative, it is a convolution.
  explicit DrawnTransform(const onetrip_transform& given, Word skipped = -1, unsigned seed = 0);

  // What the tests on a GPU run. A quarter are fusions, and a quarter are padded or filterings.
  static DrawnTransform of_any_kind(unsigned seed, Word most_points) {
    if (seed % 4 == 1) return fusion(seed, most_points);
    return seed % 3 == 2 ? padded_or_filtering(seed, most_points) : DrawnTransform(seed, most_points);
  }
  // Odd seeds give a filtering, and even ones a transform whose input is padded.
  static DrawnTransform padded_or_filtering(unsigned seed, Word most_points);
  static DrawnTransform with_large_prime(unsigned seed);
  static DrawnTransform with_two_large_primes(unsigned seed);  // in one axis
  static DrawnTransform long_in_16_bits(unsigned seed);        // enough for a large tile
  static DrawnTransform of_several_axes(unsigned seed);        // with or without expressions, and no way back
  // Drawn expressions over drawn arrays, around none, one or two transforms.
  static DrawnTransform fusion(unsigned seed, Word most_points);

  // Each transform takes one of the planner's outlines, with random choices, and a preferred one if any fits.
  using Preference = std::function<bool(const Recipe&, const Transform&)>;
  Chain draw_chain(const Card& card, const Preference& preferred = nullptr);
  // Few drawn routes are like these. An even seed gives a late exchange, and an odd one a shared window.
  static std::pair<DrawnTransform, Chain> row_in_cluster(unsigned seed);
  // Short, dense signals that the copy engine stages, some between joined passes. Three of four start where it can take
  // them.
  static std::pair<DrawnTransform, Chain> staged_in_bulk(unsigned seed);

  // `memory` is a copy of `before` that the transform has run on. It throws if a byte outside the output changed.
  [[nodiscard]] double relative_error(const std::vector<char>& memory) const;
  [[nodiscard]] double tolerance() const { return tolerance_; }
  [[nodiscard]] Operands operands(char* memory, void* workspace) const;
  [[nodiscard]] std::string name() const;
  // It points into this object.
  [[nodiscard]] onetrip_description described() const;

  onetrip_transform description{};
  Job job;
  std::vector<char> before;  // the arrays, and guards around them

 private:
  friend class FusionDrawer;

  struct Expected {
    Access array;
    Word byte;
    Complex<double> value;
  };

  explicit DrawnTransform(unsigned seed) : random_(seed) {}
  Word draw(Word least, Word most) { return std::uniform_int_distribution<Word>(least, most)(random_); }
  void draw_description(Word most_points, bool filters = false);
  void draw_strides(bool output);
  void draw_filtering();
  Route draw_route(const Transform& transform, const Card& card, const Preference& preferred);
  void make_data();
  // Fills the spectra, and multiplies each signal's bins in `values` by its own.
  void multiply_by_spectra(std::vector<Complex<double>>& values);

  std::mt19937 random_;
  Word skipped_ = -1;  // not negative in a convolution with taps
  std::vector<Complex<double>> taps_;
  std::vector<Word> input_lengths_;  // where the input is padded
  std::optional<onetrip_filtering> filtering_;
  std::vector<onetrip_operation> operations_;
  std::vector<onetrip_array> arrays_;
  mutable onetrip_fusion fusion_{};

  bool aligned_ = false;      // otherwise each array is aligned only as it must be
  std::vector<Word> starts_;  // of each array, in `before`
  std::vector<double> scalars_;
  double sign_ = 1;
  double scale_ = 1;
  double usual_energy_ = 1;  // of one result
  double tolerance_ = 0;
  std::vector<Expected> expected_;
};

inline DrawnTransform::Preference with_pass(bool (PassRecipe::*kind)() const) {
  return [=](const Recipe& recipe, const Transform&) { return std::ranges::any_of(recipe.passes, kind); };
}

}  // namespace onetrip
