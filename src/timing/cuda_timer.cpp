#include "timing/cuda_timer.hpp"

#include "core/stopwatch.hpp"
#include "cuda/check.hpp"
#include "cuda/owners.hpp"

namespace cufft_bench {
namespace {

class EventPair {
 public:
  void enqueue_around(const std::function<void()>& work, cudaStream_t stream) const {
    CUDA_CHECK(cudaEventRecord(start_.get(), stream));
    work();
    CUDA_CHECK(cudaEventRecord(stop_.get(), stream));
  }

  [[nodiscard]] double wait_for_seconds() const {
    CUDA_CHECK(cudaEventSynchronize(stop_.get()));
    float milliseconds = 0;
    CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()));
    return milliseconds * 1e-3;
  }

 private:
  cuda::Event start_ = cuda::make_event();
  cuda::Event stop_ = cuda::make_event();
};

Timer gated_timer(cudaStream_t stream, Gate& gate, std::function<void()> work) {
  return [stream, &gate, work = std::move(work), events = std::make_shared<EventPair>()] {
    gate.close(stream);
    events->enqueue_around(work, stream);
    gate.open();
    const double seconds = events->wait_for_seconds();
    return Reading{seconds, gate.timed_out()};
  };
}

Timer graph_timer(cudaStream_t stream, Gate& gate, const std::function<void()>& work) {
  const std::shared_ptr<CUgraphExec_st> graph = cuda::capture_graph(stream, work);
  CUDA_CHECK(cudaGraphUpload(graph.get(), stream));
  return gated_timer(stream, gate, [graph, stream] { CUDA_CHECK(cudaGraphLaunch(graph.get(), stream)); });
}

// The ungated modes start on an idle stream, since earlier work would hide launch delays as a gate does.
Timer stream_timer(cudaStream_t stream, std::function<void()> work) {
  return [stream, work = std::move(work), events = std::make_shared<EventPair>()] {
    CUDA_CHECK(cudaStreamSynchronize(stream));
    events->enqueue_around(work, stream);
    return Reading{events->wait_for_seconds()};
  };
}

Timer host_timer(cudaStream_t stream, std::function<void()> work) {
  return [stream, work = std::move(work)] {
    CUDA_CHECK(cudaStreamSynchronize(stream));
    const Stopwatch stopwatch;
    work();
    CUDA_CHECK(cudaStreamSynchronize(stream));
    return Reading{stopwatch.seconds()};
  };
}

}  // namespace

Timer make_cuda_timer(Timing timing, cudaStream_t stream, Gate& gate, std::function<void()> work) {
  switch (timing) {
    case Timing::graph: return graph_timer(stream, gate, work);
    case Timing::stream: return stream_timer(stream, std::move(work));
    case Timing::host: return host_timer(stream, std::move(work));
    case Timing::device: break;
  }
  return gated_timer(stream, gate, std::move(work));
}

}  // namespace cufft_bench
