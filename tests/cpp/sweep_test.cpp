#include "core/sweep.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "core/errors.hpp"

namespace cufft_bench {
namespace {

using Counts = std::vector<std::int64_t>;

Sweep sweep_of(std::int64_t length) {
  Sweep sweep;
  sweep.sizes = {length};
  sweep.backends = {"cufft"};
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
