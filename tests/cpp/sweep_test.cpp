#include "core/sweep.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <set>

#include "core/errors.hpp"
#include "core/sizes.hpp"

namespace cufft_bench {
namespace {

using Counts = std::vector<std::int64_t>;

Sweep sweep_of(std::int64_t length) {
  Sweep sweep;
  sweep.sizes = {length};
  sweep.backends = {{"cufft"}};
  return sweep;
}

Counts batches(const Sweep& sweep) {
  Counts found;
  for (const Case& one : expand(sweep)) found.push_back(one.problem.batch);
  return found;
}

TEST(Problem, HasItsNameAndCost) {
  const Problem problem{2048, 64, Precision::f64, Direction::inverse, Placement::in_place};
  EXPECT_EQ(case_name(problem, "cufft"), "C2C/2048/batch:64/f64/inv/in/cufft");
  EXPECT_EQ(problem.flops(), 5.0 * 2048 * 11 * 64);
  EXPECT_EQ(problem.moved_bytes(), 2.0 * 2048 * 64 * 16);
}

TEST(Problem, RealDataHasHalfASpectrumAndIsPaddedInPlace) {
  Problem problem{{6, 10}, 3, Precision::f32, Direction::forward, Placement::out_of_place, Kind::r2c};
  EXPECT_EQ(problem.moved_bytes(), 3 * 6 * (10 * 4 + 6 * 8));
  EXPECT_DOUBLE_EQ(problem.flops(), 3 * 2.5 * 60 * std::log2(60));
  EXPECT_EQ(problem.input().offset(1, 1, 1), 60 + 10 + 1);
  problem.placement = Placement::in_place;
  EXPECT_EQ(problem.input().offset(1, 1, 1), 72 + 12 + 1);
  problem.layout = parse_layout("pitched");
  EXPECT_EQ(problem.output().offset(0, 1, 0), 64);
  EXPECT_EQ(case_name(problem, "cufft"), "R2C_2D_pitched/6x10/batch:3/f32/fwd/in/cufft");
}

TEST(Layout, SignalsOverlapExactlyWhenTwoShareAnElement) {
  for (int trial = 0; trial < 4 * 5 * 6 * 24; ++trial) {
    const Layout layout{{Layout::Form::strided, 1 + trial % 6, 1 + trial / 6 % 24}};
    const Array array = layout.arrange({.batch = 1 + trial / 144 % 4, .width = 1 + trial / 576});
    std::set<std::int64_t> offsets;
    for (int element = 0; element < array.elements(); ++element)
      offsets.insert(array.offset(element / array.width, 0, element % array.width));
    EXPECT_EQ(signals_overlap(array), std::ssize(offsets) < array.elements()) << to_string(layout);
  }
}

TEST(Sweep, SmoothLengthsHaveNoFactorAboveSeven) {
  const auto sizes = sizes_of(NamedSweep::smooth);
  EXPECT_GT(sizes.size(), 100U);
  for (const Shape& size : sizes) {
    std::int64_t rest = size.points();
    for (const int factor : {2, 3, 5, 7}) {
      while (rest % factor == 0) rest /= factor;
    }
    EXPECT_EQ(rest, 1) << size.points();
  }
}

TEST(Sweep, DefaultBatchesEndAtOneGibibyte) {
  EXPECT_EQ(batches(sweep_of(2048)), (Counts{1, 16, 256, 4096, 65536}));
  EXPECT_EQ(batches(sweep_of(1 << 15)), (Counts{1, 16, 256, 4096}));
  EXPECT_EQ(batches(sweep_of(1 << 24)), (Counts{1, 8}));
  EXPECT_EQ(batches(sweep_of(1 << 29)), (Counts{1}));
}

TEST(Sweep, BytesGiveTheLargestBatchThatFitsAndAtLeastOne) {
  Sweep sweep = sweep_of(1000);
  sweep.precisions = {Precision::f32, Precision::f64};
  sweep.bytes = 1 << 20;
  EXPECT_EQ(batches(sweep), (Counts{131, 65}));
  sweep.bytes = 1;
  EXPECT_EQ(batches(sweep), (Counts{1, 1}));
}

TEST(Sweep, RefusesTooManyCasesAndOverflowingOnes) {
  Sweep sweep = sweep_of(2);
  sweep.batches.resize(max_cases);
  std::iota(sweep.batches.begin(), sweep.batches.end(), 1);
  EXPECT_EQ(expand(sweep).size(), max_cases);
  sweep.batches.push_back(max_cases + 1);
  EXPECT_THROW(expand(sweep), UsageError);

  sweep = sweep_of(std::int64_t{1} << 40);
  sweep.batches = {std::int64_t{1} << 40};
  EXPECT_THROW(expand(sweep), UsageError);
}

}  // namespace
}  // namespace cufft_bench
