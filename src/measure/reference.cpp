#include "measure/reference.hpp"

#include <fftw3.h>

#include <algorithm>
#include <memory>
#include <type_traits>

#include "fftmath/bits.hpp"
#include "fftmath/roots.hpp"
#include "measure/input.hpp"

namespace cufft_bench {
namespace {

constexpr std::int64_t longest_whole_signal = 1 << 16;

void transform_with_fftw(std::vector<Complex<long double>>& points, bool inverse) {
  auto* data = reinterpret_cast<fftwl_complex*>(points.data());
  const std::unique_ptr<fftwl_plan_s, void (*)(fftwl_plan)> plan(
      fftwl_plan_dft_1d(static_cast<int>(points.size()), data, data, inverse ? FFTW_BACKWARD : FFTW_FORWARD,
                        FFTW_ESTIMATE),
      fftwl_destroy_plan);
  fftwl_execute(plan.get());
}

template <class Real>
std::vector<Comb> whole_signals(const Problem& problem) {
  const std::int64_t count =
      std::min(problem.batch, std::clamp<std::int64_t>(longest_whole_signal / problem.length, 2, 64));
  std::vector<Comb> combs(count);
  for (std::int64_t sampled = 0; sampled < count; ++sampled) {
    const std::int64_t signal = count == 1 ? 0 : sampled * (problem.batch - 1) / (count - 1);
    Comb& comb = combs[sampled];
    comb.first = signal * problem.length;
    for (std::int64_t position = 0; position < problem.length; ++position) {
      comb.values.push_back(complex_cast<long double>(input_point<Real>(comb.first + position)));
    }
    transform_with_fftw(comb.values, problem.inverse());
  }
  return combs;
}

// Bins `bin + m * stride`, for every m, from one pass over the signal. Written as `stride` rows of `teeth` points,
// they are the DFT of a weighted sum of the rows. So a thousand bins cost what the direct sum costs for one.
template <class Real>
Comb sampled_bins(const Problem& problem, std::int64_t signal, std::int64_t teeth, std::int64_t bin) {
  using Wide = std::conditional_t<std::is_same_v<Real, float>, double, long double>;
  const std::int64_t stride = problem.length / teeth;
  const auto turn = [&](std::int64_t position) {
    const auto part = static_cast<std::int64_t>(static_cast<__int128_t>(position) * bin % problem.length);
    return exact_root<long double>(problem.inverse() ? -part : part, problem.length);
  };

  // Summing in blocks of rows needs few sines, and keeps rounding from piling up.
  const std::int64_t block = std::min<std::int64_t>(stride, 1024);
  std::vector<Complex<Wide>> row_weights(block);
  for (std::int64_t row = 0; row < block; ++row) row_weights[row] = complex_cast<Wide>(turn(row * teeth));

  Comb comb{signal * problem.length + bin, stride, std::vector<Complex<long double>>(teeth)};
  std::vector<Complex<Wide>> block_sum;
  std::int64_t index = signal * problem.length;
  for (std::int64_t first_row = 0; first_row < stride; first_row += block) {
    block_sum.assign(teeth, {});
    for (std::int64_t row = 0; row < std::min(block, stride - first_row); ++row) {
      for (auto& sum : block_sum) sum = sum + row_weights[row] * complex_cast<Wide>(input_point<Real>(index++));
    }
    const auto block_weight = turn(first_row * teeth);
    for (std::int64_t tooth = 0; tooth < teeth; ++tooth) {
      comb.values[tooth] = comb.values[tooth] + block_weight * complex_cast<long double>(block_sum[tooth]);
    }
  }
  for (std::int64_t tooth = 0; tooth < teeth; ++tooth) comb.values[tooth] = comb.values[tooth] * turn(tooth);
  transform_with_fftw(comb.values, problem.inverse());
  return comb;
}

template <class Real>
std::vector<Comb> bins_of_last_signal(const Problem& problem) {
  std::int64_t teeth = 1024;
  while (problem.length % teeth != 0) --teeth;
  // A comb's bins share twiddles, and with them some of their error, so several are drawn. A prime has one tooth.
  const std::int64_t wanted = std::clamp<std::int64_t>((std::int64_t{1} << 25) / problem.length, 2, 16);
  std::vector<Comb> combs;
  for (std::int64_t draw = 0; draw < std::max(wanted, ceil_div<std::int64_t>(8, teeth)); ++draw) {
    const auto bin = static_cast<std::int64_t>(random_bits(draw) % static_cast<std::uint64_t>(problem.length / teeth));
    combs.push_back(sampled_bins<Real>(problem, problem.batch - 1, teeth, bin));
  }
  return combs;
}

}  // namespace

std::vector<Comb> reference_output(const Problem& problem) {
  return with_real_type(problem.precision, [&]<class Real>(Real) {
    return problem.length <= longest_whole_signal ? whole_signals<Real>(problem) : bins_of_last_signal<Real>(problem);
  });
}

}  // namespace cufft_bench
