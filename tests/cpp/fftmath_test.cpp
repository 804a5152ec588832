// The kernels' arithmetic, run on the CPU.
#include <gtest/gtest.h>

#include "fftmath/noise.hpp"
#include "fftmath/textbook.hpp"
#include "fftmath/twiddles.hpp"

namespace fftmath {
namespace {

TEST(Bits, ReversesTheLowBits) {
  EXPECT_EQ(reverse_bits(0b00110, 5), 0b01100);
  EXPECT_EQ(reverse_bits(1, 40), std::int64_t{1} << 39);
  EXPECT_EQ(reverse_bits(0, 0), 0);
}

template <class Real, int PartsOfTurn>
void expect_roots_within_rounding() {
  constexpr int steps = 4096;
  for (int step = 0; step <= steps; ++step) {
    const auto error = complex_cast<long double>(root<PartsOfTurn>(static_cast<Real>(step) / (steps * PartsOfTurn))) -
                       exact_root<long double>(step, std::int64_t{steps} * PartsOfTurn);
    ASSERT_LT(std::sqrt(squared_modulus(error)), std::numeric_limits<Real>::epsilon()) << step << '/' << PartsOfTurn;
  }
}

TEST(Roots, PolynomialsAreWithinRoundingOverTheirWholeRange) {
  unrolled<5>([](auto doubling) {
    expect_roots_within_rounding<float, 2 << decltype(doubling)::value>();
    expect_roots_within_rounding<double, 2 << decltype(doubling)::value>();
  });
}

// In epsilons, as a share of the angle. An error that all roots share adds up over a transform's stages.
template <class Real>
long double bias_of_roots() {
  constexpr int parts = 1 << 17;
  long double excess = 0;
  long double angles = 0;
  for (int step = 0; step < parts / 8; ++step) {
    const Complex<long double> own = complex_cast<long double>(root<8>(static_cast<Real>(step) / parts));
    excess += (conjugate(own) * exact_root<long double>(step, parts)).im;
    angles += two_pi * step / parts;
  }
  return std::abs(excess / angles) / std::numeric_limits<Real>::epsilon();
}

TEST(Roots, DoNotAllErrInOneDirection) {
  EXPECT_LT(bias_of_roots<float>(), 0.1);
  EXPECT_LT(bias_of_roots<double>(), 0.1);
}

TEST(Roots, APartOfATurnIsRoundedOnce) {
  for (int parts = 2; parts < 200; ++parts) {
    for (int count = 1; count < parts; ++count) {
      const double exact = static_cast<double>(count) / parts;
      ASSERT_EQ(TurnFraction<double>(parts, 1.0 / parts).times(count), exact) << count << '/' << parts;
      ASSERT_EQ(TurnFraction<float>(parts, 1.0 / parts).times(count), static_cast<float>(exact))
          << count << '/' << parts;
    }
  }
}

TEST(Roots, APhaseIsWithinRoundingInEveryQuarter) {
  for (int parts = 1; parts < 200; ++parts) {
    for (int count = -parts; count <= parts; ++count) {
      const auto error = complex_cast<long double>(phase(count, parts)) - exact_root<long double>(-count, parts);
      ASSERT_LT(std::sqrt(squared_modulus(error)), std::numeric_limits<double>::epsilon()) << count << '/' << parts;
    }
  }
}

// The root mean square of its errors, over that of its bins.
template <int Radix>
double error_of_twiddled_dft() {
  constexpr int steps = 256;
  double error = 0;
  double energy = 0;
  for (int step = 0; step <= steps; ++step) {
    Complex<float> bins[Radix];
    for (int j = 0; j < Radix; ++j) bins[j] = noise_point<float>(step * Radix + j);
    twiddled_dft(bins, static_cast<float>(step) / (steps * Radix));
    for (int k = 0; k < Radix; ++k) {
      Complex<double> exact{};
      for (int j = 0; j < Radix; ++j) {
        exact = exact + complex_cast<double>(noise_point<float>(step * Radix + j)) *
                            exact_root<double>(std::int64_t{j} * (step + k * steps), std::int64_t{steps} * Radix);
      }
      error += squared_modulus(complex_cast<double>(bins[k]) - exact);
      energy += squared_modulus(exact);
    }
  }
  return std::sqrt(error / energy);
}

TEST(Butterflies, TwiddlesThatGoIntoThemStayWithinRounding) {
  unrolled<6>([](auto doubling) {
    constexpr int radix = 2 << decltype(doubling)::value;
    EXPECT_LT(error_of_twiddled_dft<radix>(), 2 * std::numeric_limits<float>::epsilon()) << radix;
  });
}

TEST(Butterflies, PrimesWhoseSumsShareProductsStayWithinRounding) {
  const auto check = [](auto... primes) {
    for (const auto& [prime, error] : {std::pair<int, double>(primes, error_of_twiddled_dft<primes>())...})
      EXPECT_LT(error, 2 * std::numeric_limits<float>::epsilon()) << prime;
  };
  check(Constant<11>{}, Constant<13>{}, Constant<19>{}, Constant<47>{}, Constant<61>{});
}

TEST(Roots, TheTwiddleTableHoldsHalfATurnInEitherDirection) {
  std::vector<Complex<double>> table(4);
  fill_twiddle_table(table.data(), 8, false);
  EXPECT_DOUBLE_EQ(table[1].re, std::sqrt(0.5));
  EXPECT_DOUBLE_EQ(table[2].im, -1);
  EXPECT_DOUBLE_EQ(table[3].re, -std::sqrt(0.5));
  fill_twiddle_table(table.data(), 8, true);
  EXPECT_DOUBLE_EQ(table[2].im, 1);
}

}  // namespace
}  // namespace fftmath
