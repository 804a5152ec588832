// Every tuned kernel on the GPU, whether or not the planner would choose it on this card.
#include <set>

#include "cuda/check.hpp"
#include "cuda/owners.hpp"
#include "device_fixture.hpp"
#include "planner/route_plan.hpp"
#include "same_bits.hpp"
#include "verify/verify.hpp"
#include "workloads/workload.hpp"

namespace cufft_bench {
namespace {

// A plan with its own buffers and stream.
struct Runner {
  Runner(Device& device, const Problem& problem, const Route& route)
      : device(device),
        problem(problem),
        buffers(device, problem, 1),
        plan(plan_case(tuned_backend_along(route, "route"), problem)) {}

  void prepare() {
    buffers.restore();
    buffers.poison_output();
    device.synchronize();
  }
  void enqueue() { plan->execute(buffers.input(0), buffers.output(0), stream.get()); }
  void wait() const { CUDA_CHECK(cudaStreamSynchronize(stream.get())); }

  double verified_error() {
    wait();
    return verify(device, problem, reference_output(problem), buffers.output(0));
  }

  [[nodiscard]] bool has_output_of(const Runner& other) const {
    return same_bits(buffers.output(0), other.buffers.output(0), problem.output().span_bytes(), stream.get());
  }

  Device& device;
  Problem problem;
  Buffers buffers;
  std::unique_ptr<Plan> plan;
  cuda::Stream stream = cuda::make_stream();
};

// From the smallest up.
std::vector<Problem> problems_for(const Kernel& kernel) {
  Problem problem{kernel.length, 3, kernel.precision,
                  kernel.kind == Kind::c2r ? Direction::inverse : Direction::forward};
  problem.kind = kernel.kind;
  if (problem.half_spectrum()) problem.shape = 2 * kernel.length;
  if (kernel.image_width > 0) problem.shape = {kernel.length / kernel.image_width, kernel.image_width};
  if (kernel.role == Role::columns) problem.shape = {kernel.length, 8};
  std::vector<Problem> problems{problem};
  while (problem.shape.rank == 1 && problems.size() <= 8) {
    problem.shape = 2 * problem.length();
    problems.push_back(problem);
  }
  return problems;
}

class Routes : public DeviceFixture, public testing::WithParamInterface<Family> {
 protected:
  void SetUp() override { open(DeviceKind::cuda); }

  [[nodiscard]] std::optional<Route> route_through(const Kernel& kernel, const Problem& problem) const {
    for (const Route& route : routes_for(problem, current_card_limits(Features::all))) {
      if (std::ranges::count(route.kernels, &kernel) == 0) continue;
      try {
        plan_route(problem, route);
        return route;
      } catch (const Unsupported&) {
        continue;
      }
    }
    return std::nullopt;
  }

  // Calls `test` with each kernel of the family that this card can run, and the shortest problem that uses it.
  template <class Test>
  void for_each_kernel(const Test& test) {
    int tested = 0;
    for (const Kernel& kernel : tuned_kernels()) {
      if (kernel.family != GetParam()) continue;
      for (const Problem& problem : problems_for(kernel)) {
        if (!route_through(kernel, problem)) continue;
        SCOPED_TRACE(describe(kernel));
        test(kernel, problem);
        ++tested;
        break;
      }
    }
    RecordProperty("kernels", tested);
    if (tested == 0) GTEST_SKIP() << "this card runs no kernel of the family";
  }

  // The last such kernel, and a batch of `bytes`.
  std::optional<std::pair<Problem, Route>> example(Placement placement, std::size_t bytes) {
    std::optional<std::pair<Problem, Route>> found;
    for_each_kernel([&](const Kernel& kernel, Problem problem) {
      if (problem.input_bytes() > bytes / 4) return;
      if (is_transform(problem.kind)) problem.placement = placement;
      problem.batch = static_cast<std::int64_t>(bytes) / bytes_per_point(problem.precision) / problem.length() + 1;
      if (const auto route = route_through(kernel, problem)) found = {problem, *route};
    });
    EXPECT_TRUE(found || IsSkipped());
    return found;
  }
};

INSTANTIATE_TEST_SUITE_P(, Routes,
                         testing::Values(Family::rows, Family::pass, Family::cluster, Family::fused, Family::image,
                                         Family::real, Family::convolve),
                         [](const auto& family) { return std::string(word(family.param)); });

// Small enough for compute-sanitizer's racecheck.
TEST_P(Routes, EveryKernelOnOneSignal) {
  for_each_kernel([&](const Kernel& kernel, Problem problem) {
    problem.batch = 1;
    const auto route = route_through(kernel, problem);
    ASSERT_TRUE(route);
    Runner runner(*device, problem, *route);
    runner.prepare();
    runner.enqueue();
    EXPECT_NO_THROW(runner.verified_error());
  });
}

TEST_P(Routes, EveryKernelAtOddBatches) {
  for_each_kernel([&](const Kernel& kernel, Problem problem) {
    // 1 and 3 are fewer than a fused kernel's lag. Many are one more than a tile holds, or enough to go round its ring.
    const std::int64_t many = kernel.family == Family::fused && kernel.role == Role::whole
                                  ? (std::int64_t{80} << 20) / bytes_per_point(kernel.precision) / problem.length() + 2
                                  : kernel.tile_points / complex_length(problem) + 1;
    for (const std::int64_t batch : std::set<std::int64_t>{1, 3, many}) {
      for (const Placement placement : {Placement::out_of_place, Placement::in_place}) {
        problem.batch = batch;
        if (is_transform(problem.kind)) problem.placement = placement;
        if (problem.kind == Kind::c2c)
          problem.direction = (batch == 3) == problem.in_place() ? Direction::forward : Direction::inverse;
        const auto route = route_through(kernel, problem);
        // In place, a fused kernel's workspace can exceed the data.
        ASSERT_TRUE(route || (problem.in_place() && kernel.family == Family::fused));
        if (!route) continue;
        SCOPED_TRACE(case_name(problem, describe(*route)));
        Runner runner(*device, problem, *route);
        runner.prepare();
        runner.enqueue();
        EXPECT_LT(runner.verified_error(), error_tolerance(problem) / 3);
      }
    }
  });
}

TEST_P(Routes, TwoPlansOnTwoStreamsAtOnce) {
  const auto found = example(Placement::in_place, 64 << 20);
  if (!found) return;
  Runner one(*device, found->first, found->second);
  Runner other(*device, found->first, found->second);
  for (int round = 0; round < 3; ++round) {
    one.prepare();
    other.prepare();
    one.enqueue();
    other.enqueue();
    EXPECT_NO_THROW(one.verified_error());
    EXPECT_NO_THROW(other.verified_error());
  }
}

TEST_P(Routes, InsideAGraph) {
  const auto found = example(Placement::out_of_place, 16 << 20);
  if (!found) return;
  EXPECT_TRUE(is_ok(measure(tuned_backend_along(found->second, "route"), found->first, {Timing::graph})));
}

TEST_P(Routes, AThousandRunsGiveIdenticalOutput) {
  for (const Placement placement : {Placement::out_of_place, Placement::in_place}) {
    const auto found = example(placement, 64 << 20);
    if (!found) return;
    Runner first(*device, found->first, found->second);
    first.prepare();
    first.enqueue();
    ASSERT_NO_THROW(first.verified_error());

    Runner again(*device, found->first, found->second);
    for (int run = 0; run < 1000; ++run) {
      again.prepare();
      if (run == 0) {
        ASSERT_FALSE(again.has_output_of(first));
      }
      again.enqueue();
      ASSERT_TRUE(again.has_output_of(first)) << "run " << run;
    }
  }
}

}  // namespace
}  // namespace cufft_bench
