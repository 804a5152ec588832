// The planner's own choices on the GPU, at every length and at the extremes.
#include "core/case_list.hpp"
#include "device_fixture.hpp"

namespace cufft_bench {
namespace {

class Tuned : public DeviceFixture {
 protected:
  void SetUp() override { open(DeviceKind::cuda); }

  static Backend backend(std::string_view name) { return find_backend(all_backends(), DeviceKind::cuda, name); }

  // One Measurer shares the problem's reference among the back ends.
  std::vector<Measurement> measure_each(std::initializer_list<std::string_view> names, const Problem& problem) {
    Measurer measurer(*device, {});
    std::vector<Measurement> results;
    for (const std::string_view name : names) {
      measurer.begin(backend(name), problem);
      measurer.take_samples(1);
      results.push_back(measurer.finish());
    }
    return results;
  }

  void expect_right_if_it_fits(std::initializer_list<std::string_view> names, const Problem& problem) {
    for (const Measurement& result : measure_each(names, problem)) {
      if (result.status == Status::out_of_memory) GTEST_SKIP() << result.reason;
      EXPECT_TRUE(is_ok(result)) << case_name(problem, "");
    }
  }
};

TEST_F(Tuned, ErrorIsWithinTwiceCufftsAtEveryLength) {
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    for (std::int64_t length = 2; length <= 1 << 24; length *= length < 16 ? 2 : 4) {
      const Problem problem{length, std::max<std::int64_t>((1 << 22) / length, 1), precision};
      SCOPED_TRACE(case_name(problem, ""));
      const auto results = measure_each({"cufft", "tuned", "tuned_plain", "tuned_general"}, problem);
      for (const Measurement& result : results) {
        ASSERT_TRUE(is_ok(result));
        EXPECT_LE(result.rel_error, 2 * results.front().rel_error);
      }
    }
  }
}

TEST_F(Tuned, ErrorIsWithinTwiceCufftsAtOtherLengths) {
  for (const char* name :
       {"C2C/1000/batch:64/f32/fwd/out", "C2C/127/batch:64/f32/fwd/out", "R2C/44100/batch:8/f32/fwd/out",
        "C2R_2D/90x180/batch:8/f64/inv/out", "C2C/100003/batch:2/f64/inv/in", "C2C/20/batch:100000/f64/inv/out",
        "C2C/41/batch:100000/f64/fwd/in", "C2C/61/batch:100000/f64/fwd/in"}) {
    const auto results = measure_each({"cufft", "tuned", "tuned_general"}, parse_problem(name));
    for (const Measurement& result : results) {
      ASSERT_TRUE(is_ok(result)) << name;
      EXPECT_LE(result.rel_error, 2 * results.front().rel_error) << name;
    }
  }
}

TEST_F(Tuned, ImagesOfEveryProportion) {
  int variant = 0;
  for (const std::int64_t height : {2, 64, 4096, 1 << 17}) {
    for (const std::int64_t width : {2, 32, 2048}) {
      if (height * width > 1 << 24) continue;
      ++variant;
      expect_right_if_it_fits({"tuned", "tuned_plain"}, {{height, width},
                                                         3,
                                                         static_cast<Precision>(variant % 2),
                                                         static_cast<Direction>(variant / 2 % 2),
                                                         static_cast<Placement>(variant % 3 % 2)});
    }
  }
}

TEST_F(Tuned, InPlaceTheLastShareOfTheBatchMayBeSmaller) {
  for (const int log2_length : {22, 24, 25}) {
    const std::int64_t share = 1 << (26 - log2_length);
    expect_right_if_it_fits({"tuned", "tuned_plain"},
                            {1 << log2_length, share + 1, Precision::f32, Direction::inverse, Placement::in_place});
  }
}

TEST_F(Tuned, MoreThanTwoToThe31PointsInABatch) {
  for (const int log2_length : {3, 11, 15, 19, 23}) {
    const Problem problem{1 << log2_length, (std::int64_t{1} << (31 - log2_length)) + 3};
    expect_right_if_it_fits({"tuned"}, problem);
  }
  for (const char* name : {"C2C/1000/batch:2147487/f32/fwd/in", "R2C_3D/1440x1440x1080/batch:1/f32/fwd/out"})
    expect_right_if_it_fits({"tuned", "tuned_general"}, parse_problem(name));
  expect_right_if_it_fits({"cufft", "radix2"}, {16, (1 << 27) + 3});
}

}  // namespace
}  // namespace cufft_bench
