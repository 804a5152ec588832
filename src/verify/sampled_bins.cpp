// One pass over a signal yields a comb: a grid of evenly spaced bins, its teeth. Cut into pieces of that grid's shape,
// they are the DFT of a weighted sum of the pieces. So a thousand bins cost what the direct sum costs for one.
#include "verify/sampled_bins.hpp"

#include <algorithm>
#include <future>
#include <ranges>
#include <thread>

#include "fftmath/bits.hpp"
#include "fftmath/roots.hpp"
#include "verify/host_fft.hpp"
#include "verify/input.hpp"

namespace cufft_bench {
namespace {

using Sums = std::vector<Complex<long double>>;

Position moved(const Position& from, const Position& steps, const Shape& step) {
  return {from[0] + steps[0] * step.axes[0], from[1] + steps[1] * step.axes[1], from[2] + steps[2] * step.axes[2]};
}

// Bins that agree in the low digits of an axis share its twiddles, and with them much of their error. So the teeth are
// spread over all axes, and a larger signal has more.
Shape teeth_of(const Shape& shape) {
  const std::int64_t most = std::clamp<std::int64_t>(shape.points() >> 10, 1 << 10, 1 << 16);
  Shape teeth = shape;
  while (teeth.points() > most) {
    const auto axis = std::ranges::max_element(teeth.axes) - teeth.axes.begin();
    std::int64_t& count = teeth.axes.at(axis);
    count = std::min(count - 1, most);
    while (shape.axes.at(axis) % count != 0) --count;
  }
  return teeth;
}

struct Comb {
  const Problem& problem;
  std::int64_t signal;
  Shape teeth = teeth_of(problem.signal_shape());
  Position first_bin{};

  [[nodiscard]] Shape pieces() const {
    Shape pieces = problem.signal_shape();
    std::ranges::transform(pieces.axes, teeth.axes, pieces.axes.begin(), std::divides{});
    return pieces;
  }

  // The weight of that input point in the first bin.
  [[nodiscard]] Complex<long double> weight(const Position& at) const {
    __int128_t part = 0;
    for (int one = 0; one < 3; ++one) {
      const std::int64_t length = problem.signal_shape().axes.at(one);
      part += static_cast<__int128_t>(at.at(one)) * first_bin.at(one) % length * (problem.length() / length);
    }
    return exact_root<long double>(static_cast<std::int64_t>((problem.inverse() ? -part : part) % problem.length()),
                                   problem.length());
  }

  // The weighted sum of one of `shares` of the pieces.
  template <class Wide>
  [[nodiscard]] Sums fold(std::int64_t share, std::int64_t shares) const {
    // Summing a run of pieces at a time needs few sines, and keeps rounding from piling up.
    Shape runs = pieces();
    const auto axis = std::ranges::max_element(runs.axes) - runs.axes.begin();
    const std::int64_t along = runs.axes.at(axis);
    const std::int64_t run_pieces = std::min({along, std::int64_t{1024}, (1 << 20) / teeth.points()});
    runs.axes.at(axis) = ceil_div(along, run_pieces);
    std::vector<Complex<Wide>> piece_weights;
    for (Position piece{}; piece.at(axis) < run_pieces; ++piece.at(axis))
      piece_weights.push_back(complex_cast<Wide>(weight(moved({}, piece, teeth))));

    const Input input(problem);
    Sums sums(teeth.points());
    std::vector<Complex<Wide>> run_sums;
    for (std::int64_t run = share; run < runs.points(); run += shares) {
      Position piece = runs.position(run);
      piece.at(axis) *= run_pieces;
      const Complex<long double> run_weight = weight(moved({}, piece, teeth));
      run_sums.assign(sums.size(), {});
      for (const Complex<Wide>& piece_weight : piece_weights | std::views::take(along - piece.at(axis))) {
        const Position first = moved({}, piece, teeth);
        const Position end = moved(first, {1, 1, 1}, teeth);
        auto sum = run_sums.begin();
        for (Position at = first; at[0] < end[0]; ++at[0]) {
          for (at[1] = first[1]; at[1] < end[1]; ++at[1]) {
            for (at[2] = first[2]; at[2] < end[2]; ++at[2], ++sum)
              *sum = *sum + piece_weight * complex_cast<Wide>(input.at(signal, at));
          }
        }
        ++piece.at(axis);
      }
      for (std::size_t tooth = 0; tooth < sums.size(); ++tooth)
        sums[tooth] = sums[tooth] + run_weight * complex_cast<long double>(run_sums[tooth]);
    }
    return sums;
  }

  void add_to(Reference& reference) const {
    const std::int64_t shares =
        std::clamp<std::int64_t>(problem.length() >> 18, 1, std::max(std::thread::hardware_concurrency(), 1U));
    const auto fold_share = problem.precision == Precision::f64 ? &Comb::fold<long double> : &Comb::fold<double>;
    std::vector<std::future<Sums>> folded(shares);
    for (std::int64_t share = 0; share < shares; ++share)
      folded[share] = std::async(std::launch::async, fold_share, this, share, shares);

    Sums sums(teeth.points());
    for (auto& share : folded) std::ranges::transform(sums, share.get(), sums.begin(), std::plus{});
    for (std::int64_t tooth = 0; tooth < teeth.points(); ++tooth)
      sums[tooth] = sums[tooth] * weight(teeth.position(tooth));
    transform_on_host(sums, teeth, problem.inverse());
    for (std::int64_t tooth = 0; tooth < teeth.points(); ++tooth) {
      const Position bin = moved(first_bin, teeth.position(tooth), pieces());
      reference.add(signal * problem.length() + problem.signal_shape().index(bin), sums[tooth]);
    }
  }
};

}  // namespace

void add_sampled_bins(const Problem& problem, std::int64_t signal, Reference& reference) {
  Comb comb{problem, signal};
  // Some twiddles are still shared, so several combs are drawn. A prime has one tooth.
  const std::int64_t wanted = std::clamp<std::int64_t>((std::int64_t{1} << 25) / problem.length(), 2, 16);
  for (std::int64_t draw = 0; draw < std::max(wanted, ceil_div<std::int64_t>(8, comb.teeth.points())); ++draw) {
    for (int axis = 0; axis < 3; ++axis)
      comb.first_bin.at(axis) = static_cast<std::int64_t>(random_bits(3 * draw + axis) % comb.pieces().axes.at(axis));
    comb.add_to(reference);
  }
}

}  // namespace cufft_bench
