#include <cmath>
#include <numeric>

#include "cuda/card.hpp"
#include "cuda/monitor.hpp"
#include "cuda/owners.hpp"
#include "device_fixture.hpp"
#include "faulty_backends.hpp"
#include "fftmath/noise.hpp"
#include "textbook/driver_machine.hpp"
#include "textbook/ptx_signature.hpp"

namespace cufft_bench {
namespace {

TEST(Summary, OneOutlierDoesNotMoveTheMedian) {
  const Summary summary = summarise({3, 1000, 2, 4, 1});
  EXPECT_EQ(summary.median, 3);
  EXPECT_DOUBLE_EQ(summary.noise, (4.0 - 2.0) / 3);
  EXPECT_EQ(summary.spread, (std::vector<double>{3, 1000, 2, 4, 1}));
}

TEST(Summary, KeepsSamplesFromTheWholeRun) {
  std::vector<double> samples(3200);
  std::iota(samples.begin(), samples.end(), 0);
  const auto spread = summarise(samples).spread;
  ASSERT_EQ(spread.size(), 32U);
  EXPECT_EQ(spread.front(), 50);
  EXPECT_EQ(spread.back(), 3150);
}

TEST(Method, LargeCasesHaveFewerExecutionsInASample) {
  EXPECT_EQ(Method{Timing::device}.executions_per_sample({2048, 1}), 1);
  EXPECT_EQ(Method{Timing::graph}.executions_per_sample({2048, 1}), 100);
  EXPECT_EQ(Method{Timing::stream}.executions_per_sample({1 << 24, 1}), 8);
  EXPECT_EQ(Method{Timing::graph}.executions_per_sample({1 << 30, 1}), 1);
}

TEST(Monitor, IdlingIsNotThrottling) {
  EXPECT_TRUE(cuda::throttle_names(0x1 | 0x2).empty());
  EXPECT_EQ(cuda::throttle_names(0x4 | 0x20), (std::vector<std::string>{"power_cap", "thermal"}));
  EXPECT_EQ(cuda::Monitor("no such card", "GPU-1234").throttling(), std::nullopt);
  EXPECT_EQ(cuda::Monitor("alone", "GPU-1234", FAKE_NVML).throttling(), std::vector<std::string>{"power_cap"});
}

TEST(Monitor, CountsEveryKindOfClientOnceAndNeitherUsNorTheMpsServer) {
  for (const auto& [card, others] : {std::pair{"alone", 0},
                                     {"beside a desktop", 2},
                                     {"with hidden numbers", 2},
                                     {"alone under MPS", 0},
                                     {"shared under MPS", 1}}) {
    EXPECT_EQ(cuda::Monitor(card, "GPU-1234", FAKE_NVML).other_processes(), others) << card;
  }
}

TEST(Monitor, UnderMigCountsOurInstanceAloneAndHasNoEnergy) {
  const cuda::Monitor ours("partitioned", "GPU-1234", FAKE_NVML);
  EXPECT_EQ(ours.other_processes(), 1);
  EXPECT_EQ(ours.joules(), std::nullopt);
  EXPECT_EQ(cuda::Monitor("partitioned", "GPU-5678", FAKE_NVML).other_processes(), std::nullopt);
  EXPECT_EQ(cuda::Monitor("alone", "GPU-1234", FAKE_NVML).joules(), 2);
}

TEST(Ptx, AKernelsParametersAreReadFromItsText) {
  using Sizes = std::vector<std::size_t>;
  EXPECT_EQ(parameter_sizes(embedded_ptx().text, "butterfly_f64"), (Sizes{8, 8, 4, 4, 8}));
  constexpr std::string_view by_hand = R"(
    .file 1 "/*/a.cu"  // .entry mine(.param .u32 a)
    .entry mine_too { ret; }
    .visible .entry mine(.param .u64 .ptr .global .align 16 a, /* .param .u8 b, */ .param .align 8 .b8 c[24],.param.f32 d)
    .maxntid 256 { .param .u32 e; })";
  EXPECT_EQ(parameter_sizes(by_hand, "mine"), (Sizes{8, 24, 4}));
  EXPECT_EQ(parameter_sizes(by_hand, "mine_too"), Sizes{});
  EXPECT_EQ(parameter_sizes(by_hand, "min"), std::nullopt);
}

class Measuring : public OnEachDevice {
 protected:
  static Backend radix2() { return find_backend(all_backends(), GetParam(), "radix2"); }
};
INSTANTIATE_TEST_SUITE_P(, Measuring, testing::Values(DeviceKind::cpu, DeviceKind::cuda), device_name);

// Left unrestored, this problem's data would be infinite after 24 executions.
TEST_P(Measuring, EveryExecutionInPlaceGetsTheInputAgain) {
  const Problem problem{2048, 1, Precision::f32, Direction::forward, Placement::in_place};
  const auto plan = radix2().plan(problem);
  Buffers buffers(*device, problem, 100);
  int executions = 0;
  Sampler sampler(*device, {Timing::stream}, buffers, [&](const void* input, void* output) {
    const auto last = download<Complex<float>>(input, 2048).back();
    ASSERT_EQ(last.re, noise_point<float>(2047).re) << "execution " << executions;
    plan->execute(input, output, device->stream());
    ++executions;
  });
  EXPECT_GT(executions, 200);
}

TEST_P(Measuring, EveryMethodGivesAVerifiedTimeAndACopy) {
  for (const Method method :
       {Method{Timing::device}, Method{Timing::graph}, Method{Timing::stream}, Method{Timing::host},
        Method{Timing::device, Cache::cold}, Method{Timing::host, Cache::cold}}) {
    for (const Placement placement : {Placement::out_of_place, Placement::in_place}) {
      const Measurement result = measure(radix2(), {64, 3, Precision::f32, Direction::forward, placement}, method);
      ASSERT_TRUE(is_ok(result)) << word(method.timing);
      EXPECT_GT(result.seconds, 0);
      EXPECT_GT(result.copy_seconds, 0);
      EXPECT_EQ(result.workspace_bytes, 32U * 8);
    }
  }
}

TEST_P(Measuring, TheCopyMovesEveryByte) {
  const Problem problem{1001, 1};
  Buffers buffers(*device, problem, 1);
  buffers.poison_output();
  device->copy(buffers.input(0), buffers.output(0), problem.input_bytes());
  const auto copied = download<Complex<float>>(buffers.output(0), problem.length());
  for (int index = 0; index < problem.length(); ++index) ASSERT_EQ(copied[index].im, noise_point<float>(index).im);
}

TEST_P(Measuring, LaterCasesRunAfterOneIsSkippedOrFails) {
  Measurer measurer(*device, {Timing::graph});
  EXPECT_EQ(word(measurer.measure(radix2(), {1 << 20, 1 << 25}).status), "out_of_memory");
  EXPECT_EQ(word(measurer.measure(radix2(), {1000, 1}).status), "unsupported");
  // On a GPU this throws during graph capture.
  const Backend throwing = find_backend(faulty_backends(), GetParam(), "throws_on_call_60");
  EXPECT_EQ(measurer.measure(throwing, {64, 1}).reason, "a \"planned\" failure");
  EXPECT_TRUE(is_ok(measurer.measure(radix2(), {64, 1})));
}

TEST_P(Measuring, PlansOnceForAllRepetitionsOfACase) {
  int plans = 0;
  Backend counting = radix2();
  counting.plan = [&](const Problem& problem) { return ++plans, radix2().plan(problem); };
  Measurer measurer(*device, {});
  measurer.measure(counting, {64, 1});
  measurer.measure(counting, {64, 1});
  EXPECT_EQ(plans, 1);
  measurer.measure(counting, {64, 2});
  EXPECT_EQ(plans, 2);
}

using FullCard = OnGpu;

TEST_F(FullCard, MakesACaseOutOfMemoryAndNeverFailed) {
  int skipped = 0;
  for (const std::size_t left_mib : {900, 500, 300, 270}) {
    const Memory ballast = cuda::allocate(cuda::free_bytes() - (left_mib << 20));
    const Measurement result = measure(cufft_backends().front(), {1'000'003, 16});
    EXPECT_FALSE(is_fault(result.status)) << left_mib << " MiB: " << result.reason;
    skipped += result.status == Status::out_of_memory ? 1 : 0;
  }
  EXPECT_GT(skipped, 0);
}

using Gate = OnGpu;

TEST_F(Gate, GivesUpAndSaysSoWhenAPlanSynchronises) {
  const Measurement result = measure(find_backend(faulty_backends(), DeviceKind::cuda, "synchronises"), {64, 1});
  EXPECT_TRUE(is_ok(result));
  EXPECT_EQ(result.ungated_samples, 1);
}

}  // namespace
}  // namespace cufft_bench
