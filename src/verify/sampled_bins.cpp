// One pass over a signal yields a comb: `teeth` evenly spaced bins along its longest axis. Cut into pieces of `teeth`
// points, they are the DFT of a weighted sum of the pieces. So a thousand bins cost what the direct sum costs for one.
#include "verify/sampled_bins.hpp"

#include <algorithm>
#include <future>
#include <thread>

#include "fftmath/bits.hpp"
#include "fftmath/roots.hpp"
#include "verify/host_fft.hpp"
#include "verify/input.hpp"

namespace cufft_bench {
namespace {

using Sums = std::vector<Complex<long double>>;

// Summing this many pieces at a time needs few sines, and keeps rounding from piling up.
constexpr std::int64_t pieces_per_run = 1024;

struct Comb {
  const Problem& problem;
  std::int64_t signal;
  int axis;
  std::int64_t teeth;
  Position first_bin;

  [[nodiscard]] std::int64_t pieces() const { return problem.signal_shape().axes.at(axis) / teeth; }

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

  [[nodiscard]] Complex<long double> weight_along(std::int64_t distance) const {
    Position at{};
    at.at(axis) = distance;
    return weight(at);
  }

  // The weighted sum of one of `shares` of the pieces.
  template <class Wide>
  [[nodiscard]] Sums fold(std::int64_t share, std::int64_t shares) const {
    std::vector<Complex<Wide>> piece_weights(std::min(pieces(), pieces_per_run));
    for (std::int64_t piece = 0; piece < std::ssize(piece_weights); ++piece)
      piece_weights[piece] = complex_cast<Wide>(weight_along(piece * teeth));
    Shape runs = problem.signal_shape();
    runs.axes.at(axis) = ceil_div(pieces(), pieces_per_run);

    const Input input(problem);
    Sums sums(teeth);
    std::vector<Complex<Wide>> run_sums;
    for (std::int64_t run = share; run < runs.points(); run += shares) {
      Position at = runs.position(run);
      const std::int64_t count = std::min(pieces_per_run, pieces() - at[axis] * pieces_per_run);
      at[axis] *= pieces_per_run * teeth;
      const Complex<long double> run_weight = weight(at);
      run_sums.assign(teeth, {});
      for (std::int64_t piece = 0; piece < count; ++piece) {
        for (auto& sum : run_sums) {
          sum = sum + piece_weights[piece] * complex_cast<Wide>(input.at(signal, at));
          ++at[axis];
        }
      }
      for (std::int64_t tooth = 0; tooth < teeth; ++tooth)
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

    Sums sums(teeth);
    for (auto& share : folded) std::ranges::transform(sums, share.get(), sums.begin(), std::plus{});
    for (std::int64_t tooth = 0; tooth < teeth; ++tooth) sums[tooth] = sums[tooth] * weight_along(tooth);
    transform_on_host(sums, teeth, problem.inverse());
    Position bin = first_bin;
    for (const auto& value : sums) {
      reference.add(signal * problem.length() + problem.signal_shape().index(bin), value);
      bin.at(axis) += pieces();
    }
  }
};

}  // namespace

void add_sampled_bins(const Problem& problem, std::int64_t signal, Reference& reference) {
  const Position axes = problem.signal_shape().axes;
  Comb comb{problem, signal, static_cast<int>(std::ranges::max_element(axes) - axes.begin()), 1024, {}};
  while (axes.at(comb.axis) % comb.teeth != 0) --comb.teeth;
  // A comb's bins share twiddles, and with them some of their error, so several are drawn. A prime has one tooth.
  const std::int64_t wanted = std::clamp<std::int64_t>((std::int64_t{1} << 25) / problem.length(), 2, 16);
  for (std::int64_t draw = 0; draw < std::max(wanted, ceil_div<std::int64_t>(8, comb.teeth)); ++draw) {
    for (int axis = 0; axis < 3; ++axis) {
      comb.first_bin.at(axis) =
          static_cast<std::int64_t>(random_bits(3 * draw + axis) % (axis == comb.axis ? comb.pieces() : axes.at(axis)));
    }
    comb.add_to(reference);
  }
}

}  // namespace cufft_bench
