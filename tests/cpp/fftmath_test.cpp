// The kernels' arithmetic, run on the CPU.
#include <gtest/gtest.h>

#include "fftmath/register_fft.hpp"
#include "fftmath/textbook.hpp"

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
