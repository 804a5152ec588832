// Problems as names and as axes with strides.
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "core/axes.hpp"
#include "core/canonical.hpp"
#include "core/case_list.hpp"
#include "core/errors.hpp"
#include "random_problem.hpp"

namespace cufft_bench {
namespace {

using Axes = std::vector<Axis>;

std::string renamed(const std::string& start, const std::string& end = "/f32/fwd/out") {
  const std::string name = problem_name(parse_problem(start + end));
  return name.substr(0, name.size() - end.size());
}

TEST(Axes, HoldEachSidesStridesInItsOwnElements) {
  const std::vector<std::tuple<const char*, Axes, Axes>> expected{
      {"C2C/8/batch:1/f32/fwd/out", {{8, 1, 1}}, {}},
      {"R2C_2D/6x10/batch:3/f32/fwd/in", {{6, 12, 6}, {10, 1, 1}}, {{3, 72, 36}}},
      {"R2C_stride1_dist160/400/batch:9/f32/fwd/out", {{400, 1, 1}}, {{9, 160, 201}}},
      {"C2C_interleaved_to_pitched/10/batch:3/f32/fwd/out", {{10, 3, 1}}, {{3, 1, 64}}},
      {"C2R_3D_pitch7_height5_to_contiguous/2x3x8/batch:4/f32/inv/out",
       {{2, 35, 24}, {3, 7, 8}, {8, 1, 1}},
       {{4, 70, 48}}},
      {"R2C_2D_axes0_1/4x6x3/batch:2/f32/fwd/out", {{4, 18, 12}, {6, 3, 3}}, {{2, 72, 48}, {3, 1, 1}}},
      {"C2C_2D_axes0_2/4x6x3/batch:2/f32/fwd/in", {{4, 18, 18}, {3, 1, 1}}, {{2, 72, 72}, {6, 3, 3}}}};
  for (const auto& [name, transformed, batches] : expected) {
    EXPECT_EQ(transformed_axes(parse_problem(name)), transformed) << name;
    EXPECT_EQ(batch_axes(parse_problem(name)), batches) << name;
  }
}

TEST(Names, OfASimpleLayoutStayAsTheyAreTyped) {
  for (const char* name : {"C2C_stride1_dist64/64/batch:2", "C2C_interleaved/64/batch:1", "C2C_pitched/64/batch:2",
                           "R2C_3D_stride2_dist999/2x3x4/batch:5", "Poisson2D/9x9/batch:1"}) {
    EXPECT_EQ(renamed(name), name);
  }
}

TEST(Names, OfOtherSpellingsAreThePlainest) {
  for (const auto& [typed, plain] : std::map<std::string, std::string>{
           {"C2C_axes1/8x16/batch:2", "C2C/16/batch:16"},
           {"C2C_axes0_1/8x16/batch:2", "C2C_2D/8x16/batch:2"},
           {"C2C_axes0/8x16/batch:1", "C2C_interleaved/8/batch:16"},
           {"C2C_axes1/3x8x5/batch:2", "C2C_axes0/8x5/batch:6"},
           {"R2C_axes0/8x3x5/batch:2", "R2C_axes0/8x15/batch:2"},
           {"C2C_pitch100/64/batch:2", "C2C_stride1_dist100/64/batch:2"},
           {"C2C_2D_pitch128/4x100/batch:2", "C2C_2D_pitched/4x100/batch:2"},
           {"C2C_2D_stride1_dist440_pitch110_height4/4x100/batch:2", "C2C_2D_pitch110/4x100/batch:2"},
           {"R2C_stride1_dist400_to_stride1_dist201/400/batch:7", "R2C/400/batch:7"},
           {"R2C_stride1_dist160_to_stride1_dist201/400/batch:7", "R2C_stride1_dist160/400/batch:7"},
           {"R2C_2D_stride32_dist1_to_stride1_dist33024/256x256/batch:32",
            "R2C_2D_interleaved_to_contiguous/256x256/batch:32"}}) {
    EXPECT_EQ(renamed(typed), plain) << typed;
  }
  EXPECT_EQ(renamed("R2C_stride1_dist10_to_stride1_dist5/8/batch:2", "/f32/fwd/in"), "R2C/8/batch:2");
}

TEST(Names, ConvertBothWaysAndEqualTransformsShareOne) {
  std::mt19937 generator(5);
  std::map<std::vector<std::int64_t>, std::string> names;
  int repeated = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const Problem drawn = random_problem(generator, [&] { return 2 + generator() % 2; });
    const Problem plain = canonical(drawn);
    const std::string name = problem_name(plain);
    ASSERT_EQ(parse_problem(name), plain) << name;
    ASSERT_EQ(transformed_axes(plain), transformed_axes(drawn)) << problem_name(drawn);
    ASSERT_EQ(batch_axes(plain), batch_axes(drawn)) << problem_name(drawn);
    // Gaps around several batch axes have more than one spelling.
    if (batch_axes(drawn).size() > 1 && drawn.layout != Layout{}) continue;

    std::vector<std::int64_t> key{static_cast<int>(drawn.kind), drawn.inverse(), drawn.in_place()};
    for (const Axes& axes : {transformed_axes(drawn), batch_axes(drawn)}) {
      for (const Axis& axis : axes) key.insert(key.end(), {axis.length, axis.input_stride, axis.output_stride});
      key.push_back(0);
    }
    const auto [known, is_new] = names.emplace(key, name);
    repeated += is_new ? 0 : 1;
    ASSERT_EQ(known->second, name) << problem_name(drawn);
  }
  EXPECT_GT(repeated, 300);
}

TEST(Layout, SignalsWithGapsOverlapExactlyWhenTwoShareAnElement) {
  std::mt19937 generator(2);
  const auto upto = [&](std::int64_t most) { return static_cast<std::int64_t>(1 + generator() % most); };
  int apart = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    Array array{.batch = upto(4), .width = upto(3), .height = upto(3)};
    array.rows = array.height * upto(2);
    const SideLayout side{SideLayout::Form::strided, upto(3), upto(30), array.width + upto(8) - 1,
                          array.height + upto(3) - 1};
    array = side.arrange(array);
    std::set<std::int64_t> offsets;
    for (std::int64_t row = 0; row < array.batch * array.rows; ++row) {
      for (int column = 0; column < array.width; ++column)
        offsets.insert(array.offset(row / array.rows, row % array.rows, column));
    }
    ASSERT_EQ(signals_overlap(array), std::ssize(offsets) < array.elements()) << to_string(Layout{side});
    apart += signals_overlap(array) ? 0 : 1;
  }
  EXPECT_TRUE(apart > 500 && apart < 4500) << apart;
}

TEST(Problem, CountsWhatFramesShareOnceAndOnlyTheTransformedAxesWork) {
  EXPECT_EQ(parse_problem("R2C_stride1_dist160/400/batch:3/f32/fwd/out").input_bytes(), (2 * 160 + 400) * 4U);
  EXPECT_EQ(parse_problem("C2C_axes0/16x3/batch:2/bf16/fwd/out").flops(), 5.0 * 16 * 4 * 6);
}

}  // namespace
}  // namespace cufft_bench
