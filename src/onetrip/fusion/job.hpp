// All that a plan is made from, validated. Every kind of description becomes one: a plain transform's expressions only
// load and store.
#pragma once

#include "fftmath/complex.hpp"
#include "onetrip/fusion/expression.hpp"

namespace onetrip {

// The function of the C interface that executes it.
enum class Entry : std::uint8_t { transform, filtering, fusion };

struct Job {
  // What it does with one of the caller's arrays.
  struct Use {
    Word alignment = 0;  // 0 if it touches no memory there
    Word low = 0;        // as in Access::span
    Word high = 0;
    bool stores = false;
  };

  Transform transform;
  Expressions expressions{};  // with no transform, there is only the part `after`
  std::vector<Complex<double>> taps{};
  unsigned flags = 0;
  Entry entry = Entry::transform;
  std::vector<Use> arrays{};
  bool takes_scalars = false;

  [[nodiscard]] std::string name_of(int array) const;
};

// What an execution of a plan is given.
struct Call {
  void* const* arrays = nullptr;
  const double* scalars = nullptr;
  void* workspace = nullptr;
  double sign = 1;  // -1 where the first transform is the inverse
  double scale = 1;
  bool starts_early = true;  // as in Execution
  void* resting = nullptr;   // a chain sets it
};

// Drops axes of one point, puts the outermost first, and merges batch axes. Those that are summed over come first.
void simplify(Job& job);

}  // namespace onetrip
