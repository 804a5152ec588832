// The kernels' arithmetic and shared-memory layouts, run on the CPU.
#include <gtest/gtest.h>

#include <set>

#include "block_emulator.hpp"
#include "direct_dft.hpp"
#include "fftmath/real.hpp"
#include "fftmath/textbook.hpp"

namespace cufft_bench {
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

// The most threads of one shared-memory request that meet in a bank, in any exchange.
template <class Tile, int Done = 1>
int worst_bank_conflict() {
  if constexpr (Tile::is_last(Done)) {
    return 1;
  } else {
    using Real = typename Tile::Real;
    std::vector<typename Tile::Value> shared(Tile::shared_points(), {-1, 0});
    typename Tile::Registers v;
    for (int thread = 0; thread < Tile::threads; ++thread) {
      for (int i = 0; i < Tile::points; ++i) v[i] = {static_cast<Real>(thread), static_cast<Real>(i)};
      Tile::template write<Done>(v, thread, shared.data());
    }
    std::multiset<std::array<int, 4>> accesses;
    for (int slot = 0; slot < Tile::shared_points(); ++slot) {
      const auto writer = complex_cast<int>(shared[slot]);
      if (writer.re >= 0) accesses.insert({0, writer.re / Tile::banks, writer.im, slot % Tile::banks});
      shared[slot].re = static_cast<Real>(slot);
    }
    for (int thread = 0; thread < Tile::threads; ++thread) {
      Tile::template read<Done>(v, thread, shared.data());
      for (int i = 0; i < Tile::points; ++i)
        accesses.insert({1, thread / Tile::banks, i, static_cast<int>(v[i].re) % Tile::banks});
    }
    int worst = worst_bank_conflict<Tile, Done * Tile::radix(Done)>();
    for (const auto& access : accesses) worst = std::max(worst, static_cast<int>(accesses.count(access)));
    return worst;
  }
}

template <class Tile>
class TileTest : public testing::Test {
 protected:
  template <class TwistOf>
  static long double error(const TwistOf& twist_of, long double twist_per_column) {
    const auto row = [](int column) { return Strand{std::int64_t{column} * Tile::length, 0}; };
    const auto input = random_points<typename Tile::Real>(Tile::length * Tile::columns);
    auto output = input;
    BlockEmulator<Tile> block;
    block.load(input, row);
    block.transform(twist_of);
    block.store(output, row);

    ErrorInEpsilons<typename Tile::Real> error;
    for (std::size_t index = 0; index < input.size(); index += input.size() / 256 | 1) {
      const int column = static_cast<int>(index / Tile::length);
      error.add(output[index],
                direct_bin(&input[row(column).first], Tile::length, index % Tile::length + column * twist_per_column));
    }
    return error.value();
  }
};

using Tiles =
    testing::Types<RowTile<float, 32, 16, 4>, RowTile<float, 512, 1, 8>, RowTile<float, 2048, 1, 16>,
                   RowTile<double, 64, 4, 4>, RowTile<double, 8192, 1, 32>, ColumnTile<float, 32, 128, 32>,
                   ColumnTile<float, 256, 4, 8>, ColumnTile<float, 1024, 8, 32>, ColumnTile<double, 512, 8, 16>,
                   TurningTile<float, 256, 16, 16>, TurningTile<float, 2048, 8, 32>, TurningTile<double, 1024, 4, 16>>;
TYPED_TEST_SUITE(TileTest, Tiles, );

TYPED_TEST(TileTest, IsTheDft) { EXPECT_LT(this->error(no_twist, 0), 2.5); }

TYPED_TEST(TileTest, ATwistShiftsTheFrequencies) {
  using Real = typename TypeParam::Real;
  const auto twist_of = [](int column) { return static_cast<Real>(column) / TypeParam::columns; };
  EXPECT_LT(this->error(twist_of, 1.0L / TypeParam::columns), 2.5);
}

TYPED_TEST(TileTest, ExchangesAvoidBankConflicts) {
  // Where a request spans several short rows, the padding of one cannot suit all.
  const bool short_rows = TypeParam::lanes(1) == Lanes::along_column && TypeParam::ranks < TypeParam::banks;
  EXPECT_LE(worst_bank_conflict<TypeParam>(), short_rows ? 2 : 1);
}

TEST(Real, UntanglingGivesTheRealSpectrumAndTanglingUndoesIt) {
  constexpr int half = 12;
  const auto pairs = random_points<double>(half);
  std::vector<Complex<double>> reals;
  for (const auto& pair : pairs) reals.insert(reals.end(), {{pair.re, 0}, {pair.im, 0}});
  const auto bin = [](const auto& signal, int k) {
    const Exact value = direct_bin(signal.data(), std::ssize(signal), k);
    return Complex<double>{static_cast<double>(value.real()), static_cast<double>(value.imag())};
  };
  for (int k = 0; k <= half; ++k) {
    const auto w = exact_root<double>(k, 2 * half);
    EXPECT_LT(squared_modulus(untangle(bin(pairs, k), bin(pairs, half - k), w) - bin(reals, k)), 1e-28);
    EXPECT_LT(
        squared_modulus(tangle_conjugate(bin(reals, k), bin(reals, half - k), w) - 2.0 * conjugate(bin(pairs, k))),
        1e-28);
  }
}

}  // namespace
}  // namespace cufft_bench
