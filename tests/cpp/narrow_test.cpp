// The forms in which 16-bit points rest between stages, run on the CPU by the kernel's own code.
#include <gtest/gtest.h>

#include <set>

#include "drawn_transform.hpp"
#include "fftmath/noise.hpp"
#include "onetrip/api/validate.hpp"
#include "onetrip/kernels/stage.hpp"
#include "onetrip/planner/cards.hpp"
#include "onetrip/planner/search.hpp"
#include "route_emulator.hpp"

namespace onetrip {
namespace {

using Signal = std::vector<Complex<double>>;

TEST(Packing, APointKeepsTwelveBitsAtAnySize) {
  const auto again = [](float re, float im) { return unpack<float>(pack(re, im)); };
  for (int exponent = -120; exponent <= 120; ++exponent) {
    for (const float re : {1.0F, -1.0F, 1.3F, -1.7F, 1.9995F, 1.99999F, -1.99999F}) {
      for (const float im : {0.0F, 0.3F, -1e-5F, re, -re}) {
        const float size = std::ldexp(1.0F, exponent);
        for (const auto& [first, second] : {std::pair(re * size, im * size), {im * size, re * size}}) {
          ASSERT_NEAR(again(first, second).re, first, std::abs(re) * size * 0x1.01p-11) << re << ' ' << im;
          ASSERT_NEAR(again(first, second).im, second, std::abs(re) * size * 0x1.01p-11) << re << ' ' << im;
        }
      }
    }
  }
  EXPECT_EQ(squared_modulus(again(0, 0)), 0);
  for (const float odd : {std::numeric_limits<float>::quiet_NaN(), -std::numeric_limits<float>::infinity()}) {
    EXPECT_FALSE(std::isfinite(again(odd, 1).re));
    EXPECT_FALSE(std::isfinite(again(1, odd).im));
  }
}

TEST(NarrowPoints, DrawnLargeTilesAgreeWithFftw) {
  std::set<std::pair<Course, bool>> kinds;
  std::set<std::pair<bool, bool>> exchanges;
  for (unsigned seed = 0; seed < 90; ++seed) {
    DrawnTransform drawn = DrawnTransform::long_in_16_bits(seed);
    const Chain chain = drawn.draw_chain(card_named("h100"));
    ASSERT_LT(emulated_error(drawn, chain), drawn.tolerance())
        << seed << ": " << drawn.name() << " along " << describe(chain);
    const LaunchPass& pass = route_in(chain).shares[0].launches[0].passes[0];
    const auto is_narrow = [](const Stage& own) { return !own.sink.global && own.sink.element != element::native; };
    if (std::ranges::none_of(pass.tile.stages, is_narrow)) continue;
    kinds.emplace(drawn.job.transform.course, drawn.job.transform.halves());
    exchanges.emplace(pass.tiling.sharing.blocks > 1, pass.tiling.sharing.late());
  }
  EXPECT_EQ(kinds.size(), 3U) << "C2C, R2C and C2R";
  EXPECT_EQ(exchanges.size(), 3U) << "none, an early one and a late one";
}

// The first signal of a batch that is large enough to stream, along the planner's route for that.
class LongRowInF16 : public testing::TestWithParam<Word> {
 protected:
  void SetUp() override {
    const auto job_of = [](Word batch) {
      return validated(describing(dense(ONETRIP_C2C, {GetParam()}, batch, ONETRIP_F16)));
    };
    const Card card = card_named("h100");
    const auto find = [&](const Transform& one) {
      Transform many = first_transform(job_of(1000));
      many.rests_as_stored = one.rests_as_stored;
      return route_of(one, best_recipes(many, card, 1).at(0), card, Finish::padded);
    };
    chain_ = engine_chain(job_of(1), find).value_or(Chain{});
    ASSERT_EQ(chain_.shares.at(0).launches.size(), 2U) << describe(chain_);
  }

  static Signal signal_of(const auto& point) {
    Signal signal(GetParam());
    for (Word n = 0; n < GetParam(); ++n) signal[n] = point(n);
    return signal;
  }

  // Over the bins from `first` on.
  [[nodiscard]] double error_of(Signal signal, double scale, std::size_t first = 0) const {
    constexpr Storage f16{.global = 1, .real = 0, .element = element::f16, .streams = 0, .recurs = 0};
    std::vector<char> input(4 * signal.size());
    std::vector<char> output(input.size());
    std::vector<char> workspace(chain_.workspace_bytes);
    for (std::size_t n = 0; n < signal.size(); ++n) {
      store_element(f16, &input[4 * n], signal[n]);
      signal[n] = load_element<double>(f16, &input[4 * n]);
    }
    emulate(chain_, {}, Operands{{input.data(), output.data()}, {}, workspace.data(), 1, scale}.call());
    fftw_in_place(signal, {static_cast<int>(signal.size())});
    double error = 0;
    double energy = 0;
    for (std::size_t k = first; k < signal.size(); ++k) {
      error += squared_modulus(load_element<double>(f16, &output[4 * k]) - scale * signal[k]);
      energy += squared_modulus(scale * signal[k]);
    }
    return std::sqrt(error / energy);
  }

  const double root_ = std::sqrt(static_cast<double>(GetParam()));
  const std::array<double, 3> scales_{1, 1 / root_, 1 / root_ / root_};
  Chain chain_;
};

// A chirp is flat, and so is its spectrum, but halfway it is a few peaks.
TEST_P(LongRowInF16, OverflowsOnlyWhereItsResultDoes) {
  for (const double scale : scales_) {
    const double size = 64000 / std::max(1.0, scale * root_);
    EXPECT_LT(
        error_of(signal_of([&](Word n) { return size * phase(n * n % (2 * GetParam()), 2 * GetParam()); }), scale),
        6e-4)
        << scale;
    const double mean = 64000 / std::max(1.0, scale * root_ * root_);
    EXPECT_LT(error_of(signal_of([&](Word) { return Complex<double>{mean, -mean}; }), scale), 1e-3) << scale;
  }
}

TEST_P(LongRowInF16, KeepsItsBitsWhileItsInputAndResultDo) {
  for (const double scale : scales_) {
    const double size = 2e-4 / std::min(1.0, scale * root_);
    EXPECT_LT(error_of(signal_of([&](Word n) { return size * noise_point<double>(n); }), scale), 6e-4) << scale;
  }
}

TEST_P(LongRowInF16, AMeanThatOverflowsItsBinSparesTheOthers) {
  const auto pixel = [](Word n) { return Complex<double>{128 + 32 * noise_point<double>(n).re, 0}; };
  EXPECT_LT(error_of(signal_of(pixel), 1, 1), 5e-3) << "the mean is seven times the noise, and so is its rounding";
}

INSTANTIATE_TEST_SUITE_P(NarrowPoints, LongRowInF16, testing::Values(1 << 15, 48000, 1 << 16, 1 << 17));

}  // namespace
}  // namespace onetrip
