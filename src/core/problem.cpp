#include "core/problem.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace cufft_bench {
namespace {

Array side_of(const Problem& problem, bool real) {
  const auto arranged = [&](bool of_reals, std::int64_t width) {
    return problem.layout.arrange({problem.precision, of_reals, problem.batch, problem.shape.rows(), width});
  };
  const std::int64_t width = problem.shape.width();
  if (!problem.half_spectrum()) return arranged(problem.kind == Kind::poisson || problem.kind == Kind::shift, width);
  if (real && !problem.in_place()) return arranged(true, width);

  Array array = arranged(false, width / 2 + 1);
  if (real) {
    // In place, each real row starts where its spectrum does.
    array.real = true;
    array.width = width;
    array.pitch *= 2;
    array.distance *= 2;
  }
  return array;
}

}  // namespace

std::string to_string(const Shape& shape) {
  return fmt::format("{}", fmt::join(shape.axes.end() - shape.rank, shape.axes.end(), "x"));
}

std::string family_name(Kind kind, int rank) {
  return is_transform(kind) && rank > 1 ? fmt::format("{}_{}D", word(kind), rank) : std::string(word(kind));
}

Array Problem::input() const { return side_of(*this, kind == Kind::r2c); }
Array Problem::output() const { return side_of(*this, kind == Kind::c2r); }

bool Problem::may_overwrite_input() const {
  // Out of place too, cuFFT uses the input of these as scratch.
  return in_place() || kind == Kind::c2r || (kind == Kind::r2c && input().stride != 1);
}

double Problem::flops() const {
  const double transforms = 5.0 * static_cast<double>(points()) * std::log2(static_cast<double>(length()));
  switch (kind) {
    case Kind::r2c:
    case Kind::c2r: return transforms / 2;
    case Kind::convolve:
    case Kind::filter: return 2 * transforms;
    case Kind::shift: return 0;
    default: return transforms;  // Poisson's are two real ones
  }
}

std::string case_name(const Problem& problem, std::string_view backend) {
  return fmt::format("{}{}/{}/batch:{}/{}/{}/{}/{}", problem.family(),
                     problem.layout == Layout{} ? "" : "_" + to_string(problem.layout), to_string(problem.shape),
                     problem.batch, word(problem.precision), word(problem.direction), word(problem.placement), backend);
}

}  // namespace cufft_bench
