// libonetrip as a caller meets it, and compiled routes on the GPU.
#include <cstring>
#include <future>
#include <thread>

#include "library_fixture.hpp"
#include "onetrip/api/validate.hpp"
#include "onetrip/run/runner.hpp"
#include "same_bits.hpp"

namespace onetrip {
namespace {

template <class Change>
onetrip_status plan_changed(const Change& change) {
  onetrip_transform description = rows(64, 3);
  change(description);
  auto* plan = reinterpret_cast<onetrip_plan*>(&description);
  const onetrip_status status = onetrip_plan_transform(&description, &plan);
  EXPECT_EQ(plan, nullptr);
  return status;
}

TEST(LibraryInput, ABadDescriptionIsRefusedWithItsCause) {
  onetrip_plan* plan = nullptr;
  EXPECT_TRUE(is_refused(onetrip_plan_transform(nullptr, &plan), "null"));
  EXPECT_TRUE(is_refused(plan_changed([](auto& d) { d.axes[0].length = 0; }), "axes[0] has the length 0"));
  EXPECT_TRUE(is_refused(plan_changed([](auto& d) { d.batch_axes[0].length = -1; }), "batch_axes[0]"));
  EXPECT_TRUE(is_refused(plan_changed([](auto& d) { d.rank = 4; }), "rank is 4"));
  EXPECT_TRUE(is_refused(plan_changed([](auto& d) { d.flags = 64; }), "flags"));
  EXPECT_TRUE(is_refused(plan_changed([](auto& d) { d.flags = ONETRIP_MEASURE | ONETRIP_AT_ONCE; }), "exclude"));
  EXPECT_TRUE(is_refused(plan_changed([](auto& d) { std::memset(&d.kind, 7, sizeof d.kind); }), "kind"));
  EXPECT_TRUE(is_refused(plan_changed([](auto& d) { d.batch_axes[0].length = INT64_MAX; }), "2^48"));
  EXPECT_TRUE(is_refused(plan_changed([](auto& d) { d.axes[0].input_stride = INT64_MIN; }), "2^48"));
  EXPECT_TRUE(is_refused(plan_changed([](auto& d) { d.batch_axes[0].output_stride = 63; }), "overlaps itself"));
  EXPECT_TRUE(is_refused(plan_changed([](auto& d) { d.axes[0].output_stride = 0; }), "overlaps itself"));
  EXPECT_TRUE(is_refused(plan_changed([](auto& d) { d.flags = ONETRIP_IN_PLACE, d.batch_axes[0].input_stride = 65; }),
                         "in place"));
  EXPECT_TRUE(is_refused(plan_changed([](auto& d) { d = rows((Word{1} << 32) + 1, 1); }), "2^31", ONETRIP_UNSUPPORTED));

  const onetrip_transform good = rows(64, 3);
  const std::array<double, 130> taps{};
  EXPECT_TRUE(is_refused(onetrip_plan_transform(&good, nullptr), "null"));
  EXPECT_TRUE(is_refused(onetrip_plan_convolution(&good, taps.data(), 65, 0, &plan), "65 taps"));
  EXPECT_TRUE(is_refused(onetrip_plan_convolution(&good, nullptr, 1, 0, &plan), "null"));
  EXPECT_TRUE(is_refused(onetrip_plan_convolution(&good, taps.data(), 1, 64, &plan), "skips 64"));
  const std::int64_t too_long = 65;
  EXPECT_TRUE(is_refused(onetrip_plan_padded(&good, &too_long, &plan), "65 points"));
  onetrip_transform to_reals = good;
  to_reals.kind = ONETRIP_C2R;
  const std::int64_t past_the_half = 34;
  EXPECT_TRUE(is_refused(onetrip_plan_padded(&to_reals, &past_the_half, &plan), "from 1 to 33"));
  const onetrip_transform in_place{ONETRIP_R2C, ONETRIP_F32, ONETRIP_IN_PLACE, 1, {{64, 1, 1}}, 0, {}};
  EXPECT_TRUE(is_refused(onetrip_plan_padded(&in_place, &past_the_half, &plan), "only a C2C"));
  const onetrip_filtering past_the_end{64, 10, 55, {}};
  EXPECT_TRUE(is_refused(onetrip_plan_filtering(&good, &past_the_end, &plan), "from 1 to 54"));
  onetrip_description described = describing_convolution(good, 0);
  described.filtering = &past_the_end;
  EXPECT_TRUE(is_refused(onetrip_plan_described(&described, &plan), "neither taps"));
  described.size = 0;
  EXPECT_TRUE(is_refused(onetrip_precompile_described(&described, 1, "h100"), "size is 0"));
  EXPECT_TRUE(is_refused(onetrip_precompile(&good, 1, nullptr, 0, "z80"), "h100"));
  EXPECT_TRUE(
      is_refused(onetrip_execute(nullptr, &good, nullptr, ONETRIP_FORWARD, 1, nullptr, 0, nullptr), "plan is null"));
}

TEST(LibraryInput, ARealTransformThatOverlapsIsToldWhichAxisIsHalved) {
  const auto halve_the_first = [](auto& d) { d = {ONETRIP_R2C, ONETRIP_F32, 0, 2, {{16, 1, 1}, {10, 16, 6}}, 0, {}}; };
  EXPECT_TRUE(is_refused(plan_changed(halve_the_first), "The last axis is the halved one"));
  EXPECT_TRUE(std::string_view(onetrip_last_error()).ends_with("its 10 points have 6 bins"));
}

TEST(LibraryInput, ADenseTransformHasTheStridesOfCufftsPlans) {
  const auto strides_of = [](onetrip_kind kind, unsigned flags) {
    const onetrip_transform own = describe_dense(kind, ONETRIP_F32, {3, 5, 7}, 2, flags);
    validated(describing(own));
    std::vector<Word> strides;
    for (const onetrip_axis& axis : {own.batch_axes[0], own.axes[0], own.axes[1], own.axes[2]})
      strides.insert(strides.end(), {axis.input_stride, axis.output_stride});
    return strides;
  };
  using Strides = std::vector<Word>;
  EXPECT_EQ(strides_of(ONETRIP_C2C, ONETRIP_IN_PLACE), (Strides{105, 105, 35, 35, 7, 7, 1, 1}));
  EXPECT_EQ(strides_of(ONETRIP_R2C, 0), (Strides{105, 60, 35, 20, 7, 4, 1, 1}));
  EXPECT_EQ(strides_of(ONETRIP_C2R, 0), (Strides{60, 105, 20, 35, 4, 7, 1, 1}));
  EXPECT_EQ(strides_of(ONETRIP_R2C, ONETRIP_IN_PLACE), (Strides{120, 60, 40, 20, 8, 4, 1, 1}));
  EXPECT_EQ(strides_of(ONETRIP_C2R, ONETRIP_IN_PLACE), (Strides{60, 120, 20, 40, 4, 8, 1, 1}));
}

TEST(LibraryInput, ABadDenseTransformIsRefusedWithItsCause) {
  onetrip_transform made;
  const auto described = [&](std::vector<std::int64_t> lengths, Word batch) {
    return onetrip_describe_dense(ONETRIP_C2R, ONETRIP_F32, ONETRIP_IN_PLACE, static_cast<int>(lengths.size()),
                                  lengths.data(), batch, &made);
  };
  EXPECT_TRUE(is_refused(described({2, 2, 2, 2}, 1), "rank is 4"));
  EXPECT_TRUE(is_refused(described({2, 0}, 1), "length 0"));
  EXPECT_TRUE(is_refused(described({2}, 0), "batch is 0"));
  EXPECT_TRUE(is_refused(described({INT64_MAX}, 1), "2^48"));
  EXPECT_TRUE(is_refused(described({1 << 30, 1 << 30, 1 << 30}, 1), "2^48"));
  EXPECT_TRUE(
      is_refused(onetrip_describe_dense(ONETRIP_C2C, ONETRIP_F32, 0, 1, nullptr, 1, &made), "lengths are null"));
  EXPECT_TRUE(is_refused(onetrip_describe_dense(ONETRIP_C2C, ONETRIP_F32, 0, 1, nullptr, 1, nullptr), "place"));
}

class DrawnOnGpu : public Library, public testing::WithParamInterface<unsigned> {
 protected:
  void expect_right_along(const DrawnTransform& drawn, const Chain& chain) {
    const Card card = current_card();
    const Runner runner(compiled(chain, card), card, drawn.job.taps);
    expect_right(drawn, chain.workspace_bytes, describe(chain),
                 [&](const Operands& on) { runner.enqueue(on.call(), stream()); });
  }
};

constexpr unsigned seeds_each = 10;
INSTANTIATE_TEST_SUITE_P(, DrawnOnGpu, testing::Range(0U, 120U, seeds_each));

// Small enough for compute-sanitizer's racecheck.
TEST_P(DrawnOnGpu, RoutesAgreeWithFftw) {
  for (unsigned seed = GetParam(); seed < GetParam() + seeds_each; ++seed) {
    DrawnTransform drawn = DrawnTransform::of_any_kind(seed, 6000);
    expect_right_along(drawn, drawn.draw_chain(toy_card(seed)));
  }
}

TEST_P(DrawnOnGpu, RoutesInClustersAgreeWithFftw) {
  if (!current_card().has_clusters) GTEST_SKIP() << "the card has no clusters";
  for (unsigned seed = GetParam(); seed < GetParam() + 4; ++seed) {
    const auto [drawn, chain] = DrawnTransform::row_in_cluster(seed);
    expect_right_along(drawn, chain);
  }
}

TEST_P(DrawnOnGpu, RoutesThatTakeRowsFirstAgreeWithFftw) {
  for (unsigned seed = GetParam(); seed < GetParam() + 4; ++seed) {
    DrawnTransform drawn = DrawnTransform::of_several_axes(seed);
    expect_right_along(drawn, drawn.draw_chain(toy_card(seed), &Recipe::takes_rows_first));
  }
}

TEST_P(DrawnOnGpu, RoutesWithBulkCopiesAgreeWithFftw) {
  if (!current_card().has_clusters) GTEST_SKIP() << "the card has no copy engine for shared memory";
  for (unsigned seed = GetParam(); seed < GetParam() + 4; ++seed) {
    const auto [drawn, chain] = DrawnTransform::staged_in_bulk(seed);
    expect_right_along(drawn, chain);
  }
}

TEST_P(DrawnOnGpu, RoutesWithLargePrimesAgreeWithFftw) {
  for (unsigned seed = GetParam(); seed < GetParam() + 4; ++seed) {
    DrawnTransform drawn = DrawnTransform::with_large_prime(seed);
    expect_right_along(drawn, drawn.draw_chain(toy_card(3 * seed + 2), with_pass(&PassRecipe::takes_raders)));
    if (seed % 2 == 0) {
      expect_right_along(drawn, drawn.draw_chain(toy_card(seed), with_pass(&PassRecipe::interleaves)));
    } else {
      DrawnTransform two = DrawnTransform::with_two_large_primes(seed);
      expect_right_along(two, two.draw_chain(toy_card(3 * seed + 2), with_pass(&PassRecipe::takes_raders)));
    }
  }
}

TEST_P(DrawnOnGpu, RoutesWith16BitTilesAgreeWithFftw) {
  for (unsigned seed = GetParam(); seed < GetParam() + 4; ++seed) {
    DrawnTransform drawn = DrawnTransform::long_in_16_bits(seed);
    const Card card = current_card();
    expect_right_along(drawn, seed % 2 == 0 ? drawn.draw_chain(card) : planned_chain(drawn.job, card));
  }
}

TEST_P(DrawnOnGpu, PlansAgreeWithFftw) {
  for (unsigned seed = GetParam(); seed < GetParam() + 3; ++seed)
    expect_right(DrawnTransform::of_any_kind(1000 + seed + seed / 10, 2'000'000));
}

TEST_P(DrawnOnGpu, TheGeneralKernelAgreesWithFftw) {
  for (unsigned seed = 3 * GetParam(); seed < 3 * (GetParam() + seeds_each); ++seed)
    expect_right(DrawnTransform::of_any_kind(seed, seed % 10 == 0 ? 1'000'000 : 20'000), ONETRIP_GENERAL);
}

TEST_F(Library, AMeasuredPlanIsRightAndIsRemembered) {
  namespace fs = std::filesystem;
  const FreshCache cache;
  const DrawnTransform drawn(rows(30, 50, ONETRIP_R2C, ONETRIP_MEASURE));
  const Plan first(drawn.description);
  expect_right(drawn, first);
  const std::vector<fs::path> entries{fs::directory_iterator(cache.folder), {}};
  ASSERT_GT(entries.size(), 3U);
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(1);
  for (const fs::path& entry : entries) fs::last_write_time(entry, long_ago);

  EXPECT_STREQ(Plan(drawn.description).route(), first.route());
  const auto was_read = [&](const fs::path& entry) { return fs::last_write_time(entry) > long_ago; };
  EXPECT_EQ(std::ranges::count_if(entries, was_read), 2) << "the winner's recipe and its kernel";
}

TEST_F(Library, APlanAtOnceIsPromotedAndItsFamilyThenStartsFast) {
  const FreshCache cache;
  const DrawnTransform drawn(rows(139, 300, ONETRIP_R2C, ONETRIP_AT_ONCE));
  Plan plan(drawn.description);
  EXPECT_TRUE(std::string_view(plan.route()).starts_with("general"));
  expect_right(drawn, plan);
  EXPECT_FALSE(plan.promote());
  EXPECT_FALSE(std::filesystem::exists(cache.folder));

  while (!plan.promote(true)) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_FALSE(std::string_view(plan.route()).starts_with("general"));
  expect_right(drawn, plan);
  const DrawnTransform neighbour(rows(139, 301, ONETRIP_R2C, ONETRIP_AT_ONCE));
  const Plan next(neighbour.description);
  EXPECT_TRUE(onetrip_is_final(next.get()));
  expect_right(neighbour, next);
}

TEST_F(Library, WithoutNvrtcAPlanTakesTheGeneralKernelAndSaysWhy) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto plan_without_nvrtc = [&] {
    setenv("ONETRIP_CACHE_MIB", "0", 1);
    setenv("ONETRIP_NVRTC", "libmissing.so", 1);
    const DrawnTransform drawn(rows(2048, 3));
    const Plan plan(drawn.description);
    expect_right(drawn, plan);
    std::exit(HasFailure() || onetrip_is_final(plan.get()) != 0 ? 1 : 0);
  };
  EXPECT_EXIT(plan_without_nvrtc(), testing::ExitedWithCode(0), "libmissing.so was not found");
}

TEST_F(Library, ABadExecutionIsRefusedWithItsCause) {
  const Plan plan(rows(1 << 18, 64));
  ASSERT_GT(plan.workspace_bytes(), 0U);
  constexpr std::size_t bytes = 128 << 20;
  const auto memory = cuda::allocate(2 * bytes + plan.workspace_bytes());
  char* input = static_cast<char*>(memory.get());
  const auto execute = [&](const char* from, char* to, char* workspace, std::size_t short_by = 0) {
    return onetrip_execute(plan.get(), from, to, ONETRIP_FORWARD, 1, workspace, plan.workspace_bytes() - short_by,
                           stream());
  };
  EXPECT_TRUE(is_refused(execute(nullptr, input + bytes, input + 2 * bytes), "input is null"));
  EXPECT_TRUE(is_refused(execute(input, input + bytes + 4, input + 2 * bytes), "not aligned to 8"));
  EXPECT_TRUE(is_refused(execute(input, input, input + 2 * bytes), "ONETRIP_IN_PLACE"));
  EXPECT_TRUE(is_refused(execute(input, input + 8, input + 2 * bytes), "overlap"));
  EXPECT_TRUE(is_refused(execute(input, input + bytes, nullptr), "workspace is null"));
  EXPECT_TRUE(is_refused(execute(input, input + bytes, input), "workspace overlaps"));
  EXPECT_TRUE(is_refused(execute(input, input + bytes, input + 2 * bytes, 1), "the plan needs"));
  int reads_host_memory = 0;
  CUDA_CHECK(cudaDeviceGetAttribute(&reads_host_memory, cudaDevAttrPageableMemoryAccess, 0));
  std::vector<char> on_host(bytes);
  if (reads_host_memory == 0) {
    EXPECT_TRUE(is_refused(execute(on_host.data(), input + bytes, input + 2 * bytes), "not memory that the card"));
    EXPECT_TRUE(is_refused(execute(input, on_host.data(), input + 2 * bytes), "not memory that the card"));
  }
}

// Filling a table and failing to allocate both clear the library's own pending error.
TEST_F(Library, TheApplicationsPendingErrorStays) {
  ASSERT_EQ(cudaSetDevice(1 << 20), cudaErrorInvalidDevice);
  const Plan plan(rows(139, 3));
  EXPECT_EQ(plan.device(), 0);
  EXPECT_GT(onetrip_table_bytes(plan.get()), 0U);
  const onetrip_transform huge = rows(Word{1} << 36, 1, ONETRIP_C2C, ONETRIP_GENERAL);
  const std::array<double, 2> tap{1, 0};
  onetrip_plan* none = nullptr;
  EXPECT_TRUE(
      is_refused(onetrip_plan_convolution(&huge, tap.data(), 1, 0, &none), "allocating", ONETRIP_OUT_OF_MEMORY));
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
}

// Capturing in the global mode fails on any use of the null stream, and on any call that is unsafe there.
TEST_F(Library, PlanningAndExecutingWorkDuringCapture) {
  const DrawnTransform drawn(rows(139, 3));
  expect_right(drawn, 0, "a graph", [&](const Operands& on) {
    const auto blocking = cudaStreamPerThread;
    CUDA_CHECK(cudaStreamSynchronize(stream()));
    CUDA_CHECK(cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal));
    const Plan plan(drawn.description);
    plan.execute(on.input, on.output, on.sign > 0 ? ONETRIP_FORWARD : ONETRIP_INVERSE, on.scale, nullptr, 0, blocking);
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t ready = nullptr;
    CUDA_CHECK(cudaStreamEndCapture(blocking, &graph));
    CUDA_CHECK(cudaGraphInstantiate(&ready, graph));
    CUDA_CHECK(cudaGraphLaunch(ready, stream()));
    CUDA_CHECK(cudaStreamSynchronize(stream()));
    cudaGraphExecDestroy(ready);
    cudaGraphDestroy(graph);
  });
}

// Two have passes that meet in L2, and so counters in their workspace. From sm_90, the last two take clusters.
TEST_F(Library, OnePlanServesFourThreadsAndStreams) {
  for (const onetrip_transform& description :
       {rows(1 << 18, 24), rows(200000, 100, ONETRIP_R2C), rows(1 << 16, 96), rows(1 << 17, 96, ONETRIP_C2R)}) {
    const DrawnTransform drawn(description);
    const Plan plan(description);
    expect_right(drawn, plan.workspace_bytes(), plan.route(), [&](const Operands& on) {
      const auto direction = on.sign > 0 ? ONETRIP_FORWARD : ONETRIP_INVERSE;
      plan.execute(on.input, on.output, direction, on.scale, on.workspace, plan.workspace_bytes(), stream());
      CUDA_CHECK(cudaStreamSynchronize(stream()));
      const std::size_t bytes = drawn.job.arrays[1].high;
      SCOPED_TRACE(plan.route());
      std::vector<std::future<void>> threads(4);
      for (std::future<void>& thread : threads) {
        thread = std::async(std::launch::async, [&] {
          const cuda::Stream own = cuda::make_stream();
          const auto output = cuda::allocate(bytes);
          const auto workspace = cuda::allocate(plan.workspace_bytes());
          for (int run = 0; run < 1000; ++run) {
            CUDA_CHECK(cudaMemsetAsync(output.get(), 0, bytes, own.get()));
            plan.execute(on.input, output.get(), direction, on.scale, workspace.get(), plan.workspace_bytes(),
                         own.get());
            ASSERT_TRUE(cufft_bench::same_bits(output.get(), on.output, bytes, own.get())) << "run " << run;
          }
        });
      }
      for (std::future<void>& thread : threads) EXPECT_NO_THROW(thread.get());
    });
  }
}

}  // namespace
}  // namespace onetrip
