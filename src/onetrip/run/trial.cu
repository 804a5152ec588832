#include "onetrip/run/trial.hpp"

#include <cmath>

#include "fftmath/noise.hpp"
#include "onetrip/kernels/memory.hpp"

namespace onetrip {
namespace {

constexpr int blocks = 1024;
constexpr int threads = 256;

template <class Number>
__global__ void noise_kernel(Number* numbers, Word count) {
  for (Word i = blockIdx.x * threads + threadIdx.x; i < count; i += blocks * threads)
    numbers[i] = static_cast<Number>(noise_point<float>(i).re);
}

template <class Number>
__global__ void fingerprint_kernel(const Number* numbers, Word count, double* sums) {
  double weighted = 0;
  double energy = 0;
  for (Word i = blockIdx.x * threads + threadIdx.x; i < count; i += blocks * threads) {
    const auto value = static_cast<double>(numbers[i]);
    weighted += value * noise_point<float>(i).im;
    energy += value * value;
  }
  atomicAdd(sums, weighted);
  atomicAdd(sums + 1, energy);
}

template <class Visit>
void with_number_type(Precision precision, const Visit& visit) {
  switch (precision) {
    case Precision::f32: return visit(float{});
    case Precision::f64: return visit(double{});
    case Precision::f16: return visit(__half{});
    case Precision::bf16: return visit(__nv_bfloat16{});
  }
}

Event record(cudaStream_t stream) {
  Event event = make_event(cudaEventDefault);
  check_cuda(cudaEventRecord(event.get(), stream), "recording an event");
  return event;
}

}  // namespace

Trial::Trial(const Job& job) : transform_(job.transform) {
  for (const Job::Use& use : job.arrays) {
    before_ = std::max(before_, round_up(-use.low, workspace_alignment));
    bytes_ = std::max(bytes_, round_up(use.high, workspace_alignment));
  }
  bytes_ += before_;
  input_ = allocate(bytes_, stream_.get(), "timing routes");
  output_ = allocate(transform_.in_place ? 0 : bytes_ * std::ranges::count(job.arrays, true, &Job::Use::stores),
                     stream_.get(), "timing routes");
  // All that is loaded is the same noise.
  for (const Job::Use& use : job.arrays) {
    const bool apart = use.stores && !transform_.in_place;
    arrays_.push_back(static_cast<char*>(apart ? output_.get() : input_.get()) + before_ + (apart ? output_bytes_ : 0));
    if (apart) output_bytes_ += bytes_;
  }
  fill();
}

void Trial::fill() const {
  with_number_type(transform_.precision, [&](auto number) {
    noise_kernel<<<blocks, threads, 0, stream_.get()>>>(static_cast<decltype(number)*>(input_.get()),
                                                        bytes_ / sizeof number);
  });
  check_cuda(cudaGetLastError(), "making noise");
}

void Trial::reserve_workspace(const Runner& runner) const {
  if (runner.workspace_bytes() > workspace_bytes_) {
    workspace_.reset();
    workspace_ = allocate(runner.workspace_bytes(), stream_.get(), "timing routes");
    workspace_bytes_ = runner.workspace_bytes();
  }
}

Call Trial::call_of(const Runner& runner) const {
  reserve_workspace(runner);
  // This scale keeps data finite that is transformed in place again and again. In f16 it would take a rarer route.
  const auto length = static_cast<double>(transform_.length());
  return {arrays_.data(), scalars_.data(), workspace_.get(), transform_.course == Course::backward ? -1.0 : 1.0,
          1 / (transform_.half_storage() ? length : std::sqrt(length))};
}

std::vector<double> Trial::microseconds(std::span<const std::unique_ptr<Runner>> runners) const {
  // The card wipes freed memory in the background, which slows whatever is timed first. So each is timed twice.
  std::vector<double> least(runners.size(), std::numeric_limits<double>::infinity());
  for (const auto& runner : runners) reserve_workspace(*runner);
  for (std::size_t turn = 0; turn < 2 * runners.size(); ++turn)
    least[turn % runners.size()] = std::min(least[turn % runners.size()], time_once(*runners[turn % runners.size()]));
  return least;
}

double Trial::time_once(const Runner& runner) const {
  const Call call = call_of(runner);
  // Short runs are timed in a graph, which leaves the host's delays out.
  const auto runs = std::clamp<Word>((Word{64} << 20) / bytes_, 1, 8);
  cudaGraph_t made = nullptr;
  check_cuda(cudaStreamBeginCapture(stream_.get(), cudaStreamCaptureModeRelaxed), "starting a graph");
  for (Word run = 0; run < runs; ++run) runner.enqueue(call, stream_.get());
  check_cuda(cudaStreamEndCapture(stream_.get(), &made), "ending a graph");
  const std::unique_ptr<CUgraph_st, cudaError_t (*)(cudaGraph_t)> graph(made, cudaGraphDestroy);
  cudaGraphExec_t instance = nullptr;
  check_cuda(cudaGraphInstantiate(&instance, made), "readying a graph");
  const std::unique_ptr<CUgraphExec_st, cudaError_t (*)(cudaGraphExec_t)> ready(instance, cudaGraphExecDestroy);

  std::vector<Event> ends;
  std::array<float, 5> milliseconds{};
  while (ends.size() <= milliseconds.size()) {
    check_cuda(cudaGraphLaunch(instance, stream_.get()), "launching a graph");
    ends.push_back(record(stream_.get()));
  }
  check_cuda(cudaStreamSynchronize(stream_.get()), "timing a route");
  for (std::size_t i = 0; i < milliseconds.size(); ++i)
    check_cuda(cudaEventElapsedTime(&milliseconds[i], ends[i].get(), ends[i + 1].get()), "timing a route");
  std::ranges::sort(milliseconds);
  return milliseconds[milliseconds.size() / 2] * 1e3 / static_cast<double>(runs);
}

std::pair<double, double> Trial::fingerprint(const Runner& runner) const {
  const Call call = call_of(runner);
  if (transform_.in_place) fill();
  if (output_) check_cuda(cudaMemsetAsync(output_.get(), 0, bytes_, stream_.get()), "clearing the output");
  runner.enqueue(call, stream_.get());
  std::array<double, 2> sums{};
  const DeviceMemory on_card = allocate(sizeof sums, stream_.get(), "a fingerprint");
  check_cuda(cudaMemsetAsync(on_card.get(), 0, sizeof sums, stream_.get()), "clearing a fingerprint");
  with_number_type(transform_.precision, [&](auto number) {
    fingerprint_kernel<<<blocks, threads, 0, stream_.get()>>>(
        static_cast<const decltype(number)*>((output_ ? output_ : input_).get()), bytes_ / sizeof number,
        static_cast<double*>(on_card.get()));
  });
  check_cuda(cudaMemcpyAsync(sums.data(), on_card.get(), sizeof sums, cudaMemcpyDeviceToHost, stream_.get()),
             "reading a fingerprint");
  check_cuda(cudaStreamSynchronize(stream_.get()), "running a route");
  return {sums[0], std::sqrt(sums[1])};
}

}  // namespace onetrip
