// libonetrip beside the rest of a program: green contexts, graphs, and work that is still queued.
#include <dlfcn.h>

#include <atomic>
#include <thread>

#include "library_fixture.hpp"
#include "onetrip/run/gpu.hpp"

namespace onetrip {
namespace {

using Graph = std::unique_ptr<CUgraph_st, cudaError_t (*)(cudaGraph_t)>;

template <class Enqueue>
Graph captured(cudaStream_t stream, const Enqueue& enqueue) {
  cudaGraph_t graph = nullptr;
  CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  enqueue();
  CUDA_CHECK(cudaStreamEndCapture(stream, &graph));
  return {graph, cudaGraphDestroy};
}

void run(const Graph& graph, cudaStream_t stream) {
  cudaGraphExec_t ready = nullptr;
  CUDA_CHECK(cudaGraphInstantiate(&ready, graph.get()));
  CUDA_CHECK(cudaGraphLaunch(ready, stream));
  CUDA_CHECK(cudaStreamSynchronize(stream));
  cudaGraphExecDestroy(ready);
}

// Holds a stream until it is opened, or for ten seconds.
class Gate {
 public:
  explicit Gate(cudaStream_t stream) : stream_(stream) {
    const auto wait = [](void* open) {
      for (int i = 0; i < 10000 && !*static_cast<std::atomic<bool>*>(open); ++i)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    };
    CUDA_CHECK(cudaLaunchHostFunc(stream, wait, &open_));
  }
  ~Gate() {
    open_ = true;
    cudaStreamSynchronize(stream_);
  }

  [[nodiscard]] bool holds() const { return cudaStreamQuery(stream_) == cudaErrorNotReady; }

 private:
  cudaStream_t stream_;
  std::atomic<bool> open_ = false;
};

TEST_F(Library, DestroyingAndPlanningDoNotWaitForQueuedWork) {
  const DrawnTransform drawn(rows(10007, 3));
  const DrawnTransform other(rows(10009, 3));
  expect_right(other);
  std::optional<Plan> plan = plan_of(drawn);
  expect_right(drawn, plan->workspace_bytes(), plan->route(), [&](const Operands& on) {
    const Gate gate(stream());
    execute(*plan, on, stream());
    plan.reset();
    // Its tables would take the place of the first plan's, were those freed too soon.
    const Plan next = plan_of(other);
    EXPECT_TRUE(gate.holds());
  });
}

TEST_F(Library, AGraphLivesUntilItsLastInstanceIsGone) {
  std::uint64_t capture = 1;
  check(onetrip_watch_capture(stream(), &capture));
  EXPECT_EQ(capture, 0U);
  Graph graph = captured(stream(), [&] { check(onetrip_watch_capture(stream(), &capture)); });
  cudaGraphExec_t ready = nullptr;
  CUDA_CHECK(cudaGraphInstantiate(&ready, graph.get()));
  graph.reset();
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  EXPECT_TRUE(onetrip_graph_lives(capture));
  CUDA_CHECK(cudaGraphExecDestroy(ready));
  for (int i = 0; i < 1000 && onetrip_graph_lives(capture) != 0; ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  EXPECT_FALSE(onetrip_graph_lives(capture));
}

TEST_F(Library, AGraphCanHaveOnlyOrdinaryEdges) {
  const DrawnTransform drawn(rows(1 << 18, 2));
  const Plan plan = plan_of(drawn, ONETRIP_ORDINARY_EDGES);
  expect_right(drawn, plan.workspace_bytes(), plan.route(), [&](const Operands& on) {
    const Graph graph = captured(stream(), [&] { execute(plan, on, stream()), execute(plan, on, stream()); });
    std::array<cudaGraphNode_t, 8> from{};
    std::array<cudaGraphNode_t, 8> to{};
    std::size_t count = from.size();
#if CUDART_VERSION >= 13000
    EXPECT_EQ(cudaGraphGetEdges(graph.get(), from.data(), to.data(), nullptr, &count), cudaSuccess);
#else
    EXPECT_EQ(cudaGraphGetEdges(graph.get(), from.data(), to.data(), &count), cudaSuccess);
#endif
    EXPECT_GT(count, 0U);
    run(graph, stream());
  });
}

#if CUDA_VERSION >= 12050

#define DRIVER_CALL(name, ...) \
  check_cuda(reinterpret_cast<decltype(&(name))>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), #name))(__VA_ARGS__), #name)

// Some SMs of the first device, with a stream of theirs.
class GreenContext {
 public:
  explicit GreenContext(unsigned sms) {
    CUdevResource whole{};
    CUdevResource part{};
    CUdevResourceDesc description = nullptr;
    unsigned parts = 1;
    DRIVER_CALL(cuDeviceGetDevResource, 0, &whole, CU_DEV_RESOURCE_TYPE_SM);
    DRIVER_CALL(cuDevSmResourceSplitByCount, &part, &parts, &whole, nullptr, 0, sms);
    DRIVER_CALL(cuDevResourceGenerateDesc, &description, &part, 1);
    DRIVER_CALL(cuGreenCtxCreate, &green_, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
    DRIVER_CALL(cuCtxFromGreenCtx, &context, green_);
    DRIVER_CALL(cuGreenCtxStreamCreate, &stream, green_, CU_STREAM_NON_BLOCKING, 0);
  }
  ~GreenContext() noexcept(false) {
    cudaStreamDestroy(stream);
    DRIVER_CALL(cuGreenCtxDestroy, green_);
  }

  CUcontext context = nullptr;
  CUstream stream = nullptr;

 private:
  CUgreenCtx green_ = nullptr;
};

TEST_F(Library, ClustersThatAGreenContextCannotHoldStillRun) {
  for (const unsigned sms : {8, 32}) {
    const GreenContext green(sms);
    for (const onetrip_transform& description : {rows(65536, 70), rows(65536, 70, ONETRIP_C2C, ONETRIP_IN_PLACE),
                                                 rows(48000, 1, ONETRIP_R2C), rows(10007, 3)}) {
      const DrawnTransform drawn(description);
      const Plan plan(description);
      for (const bool in_graph : {false, true}) {
        expect_right(drawn, plan.workspace_bytes(), plan.route(), [&](const Operands& on) {
          CUDA_CHECK(cudaStreamSynchronize(stream()));
          const auto enqueue = [&] { execute(plan, on, green.stream); };
          in_graph ? run(captured(green.stream, enqueue), green.stream) : enqueue();
          CUDA_CHECK(cudaStreamSynchronize(green.stream));
        });
      }
    }
  }
}

TEST_F(Library, TheNullStreamIsThatOfTheCurrentContext) {
  const DrawnTransform drawn(rows(139, 3));
  const Plan plan(drawn.description);
  const GreenContext green(16);
  expect_right(drawn, 0, plan.route(), [&](const Operands& on) {
    CUDA_CHECK(cudaStreamSynchronize(stream()));
    const ContextScope scope(green.context);
    // Loading a kernel into a context may wait for it.
    execute(plan, on, nullptr);
    const auto saved = cuda::allocate(139 * 3 * 8);
    CUDA_CHECK(cudaMemcpyAsync(saved.get(), on.input, 139 * 3 * 8, cudaMemcpyDefault, nullptr));
    CUDA_CHECK(cudaMemsetAsync(on.input, 0, 139 * 3 * 8, nullptr));
    const Gate gate(nullptr);
    CUDA_CHECK(cudaMemcpyAsync(on.input, saved.get(), 139 * 3 * 8, cudaMemcpyDefault, nullptr));
    execute(plan, on, nullptr);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  });
}

TEST_F(Library, APlanOutlivesTheGreenContextThatItWasMadeIn) {
  const DrawnTransform drawn(rows(149, 3));
  std::unique_ptr<Plan> plan;
  {
    const GreenContext green(16);
    expect_right(drawn, 0, "a green context", [&](const Operands& on) {
      CUDA_CHECK(cudaStreamSynchronize(stream()));
      const ContextScope scope(green.context);
      plan = std::make_unique<Plan>(drawn.description);
      execute(*plan, on, nullptr);
      CUDA_CHECK(cudaStreamSynchronize(nullptr));
    });
  }
  expect_right(drawn, *plan);
}

#endif

}  // namespace
}  // namespace onetrip
