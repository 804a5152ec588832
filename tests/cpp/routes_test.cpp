// Every built-in kernel on the GPU, whether or not the planner would choose it on this card.
#include <set>

#include "backends/tuned_description.hpp"
#include "cuda/check.hpp"
#include "cuda/owners.hpp"
#include "device_fixture.hpp"
#include "onetrip/api/validate.hpp"
#include "onetrip/planner/cards.hpp"
#include "onetrip/powers/chain_runner.hpp"
#include "same_bits.hpp"
#include "verify/verify.hpp"
#include "workloads/workload.hpp"

namespace cufft_bench {
namespace {

using onetrip::powers::Chain;
using onetrip::powers::Design;
using onetrip::powers::Kernel;
using onetrip::powers::Part;

onetrip::powers::Dense dense_of(const Problem& problem) {
  return onetrip::powers::dense_form(onetrip::validated(whole_description_of(problem, 0)))
      .value_or(onetrip::powers::Dense{});
}

class ChainPlan final : public Plan {
 public:
  ChainPlan(const Problem& problem, const Chain& chain, const ConvolutionFilter& filter)
      : sign_(problem.inverse() ? -1 : 1) {
    std::vector<Complex<double>> taps(filter.taps.size());
    std::ranges::transform(filter.taps, taps.begin(), [](auto tap) { return Complex<double>{tap.real(), tap.imag()}; });
    runner_ = run_chain(dense_of(problem), chain, onetrip::current_card(), taps);
    if (!runner_) throw Unsupported("the card cannot run this chain");
    workspace_ = cuda::allocate(runner_->workspace_bytes());
  }

  void execute(const void* input, void* output, StreamHandle stream) override {
    runner_->enqueue({input, output, workspace_.get(), sign_}, stream);
  }

 private:
  double sign_;
  std::unique_ptr<onetrip::Runner> runner_;
  Memory workspace_ = no_memory();
};

Backend backend_along(const Chain& chain) {
  const auto plan = [chain](const Problem& problem, const ConvolutionFilter& filter = {}) {
    return std::make_unique<ChainPlan>(problem, chain, filter);
  };
  return {.name = "chain", .plan = plan, .families = library_families(), .convolve = plan};
}

std::optional<Chain> chain_through(const Kernel& kernel, const Problem& problem, const onetrip::Card& card) {
  for (const Chain& chain : chains_for(dense_of(problem), card)) {
    if (std::ranges::count(chain.kernels, &kernel) > 0) return chain;
  }
  return std::nullopt;
}

// A plan with its own buffers and stream.
struct Runner {
  Runner(Device& device, const Problem& problem, const Chain& route)
      : device(device), problem(problem), buffers(device, problem, 1), plan(plan_case(backend_along(route), problem)) {}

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
  const Kind kind = std::array{Kind::c2c, Kind::r2c, Kind::c2r, Kind::convolve}.at(static_cast<int>(kernel.kind));
  const Precision precision = kernel.precision == onetrip::Precision::f64 ? Precision::f64 : Precision::f32;
  Problem problem{kernel.length, 3, precision, own_direction(kind), Placement::out_of_place, kind};
  if (problem.half_spectrum()) problem.shape = 2 * kernel.length;
  if (kernel.image_width > 0) problem.shape = {kernel.length / kernel.image_width, kernel.image_width};
  std::vector<Problem> problems{problem};
  while (problem.shape.rank == 1 && problems.size() <= 8) {
    problem.shape = 2 * problem.length();
    problems.push_back(problem);
  }
  return problems;
}

TEST(BuiltInKernels, EachIsReachedByACase) {
  for (const Kernel& kernel : onetrip::powers::built_kernels()) {
    EXPECT_TRUE(std::ranges::any_of(problems_for(kernel), [&](const Problem& problem) {
      return chain_through(kernel, problem, onetrip::card_named("h100")).has_value();
    })) << describe(kernel);
  }
}

class Routes : public DeviceFixture, public testing::WithParamInterface<Design> {
 protected:
  void SetUp() override { open(DeviceKind::cuda); }

  [[nodiscard]] std::optional<Chain> route_through(const Kernel& kernel, const Problem& problem) const {
    const auto chain = chain_through(kernel, problem, onetrip::current_card());
    return chain && run_chain(dense_of(problem), *chain, onetrip::current_card(), {}) ? chain : std::nullopt;
  }

  // Calls `test` with each kernel of the design that this card can run, and the shortest problem that uses it.
  template <class Test>
  void for_each_kernel(const Test& test) {
    int tested = 0;
    for (const Kernel& kernel : onetrip::powers::built_kernels()) {
      if (kernel.design != GetParam()) continue;
      const int before = tested;
      for (const Problem& problem : problems_for(kernel)) {
        if (!route_through(kernel, problem)) continue;
        SCOPED_TRACE(describe(kernel));
        test(kernel, problem);
        ++tested;
        break;
      }
      // A card with clusters has all that any kernel needs.
      EXPECT_TRUE(tested > before || !onetrip::current_card().has_clusters) << describe(kernel) << " did not run";
    }
    RecordProperty("kernels", tested);
    if (tested == 0) GTEST_SKIP() << "this card runs no kernel of the design";
  }

  // The last such kernel, and a batch of `bytes`.
  std::optional<std::pair<Problem, Chain>> example(Placement placement, std::size_t bytes) {
    std::optional<std::pair<Problem, Chain>> found;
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

constexpr std::array design_names{"rows", "pass", "cluster", "fused", "image", "real", "convolve"};
INSTANTIATE_TEST_SUITE_P(, Routes,
                         testing::Values(Design::rows, Design::pass, Design::cluster, Design::fused, Design::image,
                                         Design::real, Design::convolve),
                         [](const auto& design) { return design_names.at(design.index); });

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
    const std::int64_t many = kernel.design == Design::fused && kernel.part == Part::whole
                                  ? (std::int64_t{80} << 20) / bytes_per_point(problem.precision) / problem.length() + 2
                                  : kernel.tile_points / std::max<std::int64_t>(dense_of(problem).length, 1) + 1;
    for (const std::int64_t batch : std::set<std::int64_t>{1, 3, many}) {
      for (const Placement placement : {Placement::out_of_place, Placement::in_place}) {
        problem.batch = batch;
        if (is_transform(problem.kind)) problem.placement = placement;
        if (problem.kind == Kind::c2c)
          problem.direction = (batch == 3) == problem.in_place() ? Direction::forward : Direction::inverse;
        const auto route = route_through(kernel, problem);
        // In place, a fused kernel's workspace can exceed the data.
        ASSERT_TRUE(route || (problem.in_place() && kernel.design == Design::fused));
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
  EXPECT_TRUE(is_ok(measure(backend_along(found->second), found->first, {Timing::graph})));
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
