#include "conformance/trial.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "conformance/guarded_buffer.hpp"
#include "core/errors.hpp"
#include "cuda/check.hpp"
#include "cuda/owners.hpp"
#include "verify/verify.hpp"
#include "workloads/workload.hpp"

namespace cufft_bench {
namespace {

constexpr std::size_t least_guard_bytes = 64 << 10;
constexpr int repeated_executions = 3;
constexpr int graph_launches = 2;

// The input and output of one execution.
class Operands {
 public:
  Operands(Device& device, const Problem& problem, unsigned seed)
      : device_(device),
        problem_(problem),
        input_(guarded(std::max(problem.input().span_bytes(), problem.in_place() ? problem.output().span_bytes() : 0),
                       2 * seed)) {
    if (!problem.in_place()) output_.emplace(guarded(problem.output().span_bytes(), 2 * seed + 1));
  }

  [[nodiscard]] const GuardedBuffer& input() const { return input_; }
  [[nodiscard]] const GuardedBuffer& output() const { return output_ ? *output_ : input_; }

  // Leaves nothing of an earlier input or result.
  void scramble() {
    input_.scramble();
    if (output_) output_->scramble();
  }

  void refill() {
    scramble();
    workload_of(problem_.kind).truth.fill_input(problem_, input_.data(), device_.queue());
    device_.synchronize();
  }

  void require_whole_guards() const {
    if (const auto where = output().damage()) throw WrongOutput(fmt::format("it wrote {} of the output", *where));
    if (const auto where = input_.damage()) throw WrongOutput(fmt::format("it wrote {} of the input", *where));
  }

 private:
  // A kernel that rounds its batch up writes whole signals too many.
  [[nodiscard]] GuardedBuffer guarded(std::size_t bytes, unsigned seed) const {
    return {device_.kind(), bytes, std::max(least_guard_bytes, bytes / problem_.batch), seed};
  }

  Device& device_;
  const Problem& problem_;
  GuardedBuffer input_;
  std::optional<GuardedBuffer> output_;
};

class Trial {
 public:
  Trial(Device& device, const Problem& problem, Plan& plan)
      : device_(device),
        problem_(problem),
        plan_(plan),
        truth_(workload_of(problem.kind).truth),
        reference_(truth_.reference(problem)),
        first_(device, problem, 0),
        second_(device, problem, 1) {}

  void run(const std::function<void(Check)>& begin) {
    first_.refill();
    const std::vector<std::byte> given = first_.input().contents();
    begin(Check::result);
    enqueue(first_);
    device_.synchronize();

    begin(Check::guards);
    first_.require_whole_guards();
    begin(Check::result);
    require_right(first_);
    begin(Check::input_kept);
    if (!problem_.may_overwrite_input() && first_.input().contents() != given) {
      throw WrongOutput("it changed its input, though the transform is out of place");
    }
    begin(Check::repetition);
    repeat();
    if (device_.kind() != DeviceKind::cuda) return;
    begin(Check::graph);
    launch_as_graph();
  }

 private:
  void enqueue(const Operands& operands) {
    plan_.execute(operands.input().data(), operands.output().data(), device_.stream());
  }

  void require_right(const Operands& operands) {
    device_.synchronize();
    operands.require_whole_guards();
    verify(truth_, problem_, reference_, operands.output().data(), device_.queue());
  }

  // First on other buffers alone, for a plan that keeps a pointer; then in pairs with no wait between.
  void repeat() {
    first_.scramble();
    second_.refill();
    enqueue(second_);
    require_right(second_);
    for (int round = 0; round < repeated_executions; ++round) {
      for (Operands* operands : {&first_, &second_}) operands->refill();
      for (const Operands* operands : {&first_, &second_}) enqueue(*operands);
      for (const Operands* operands : {&first_, &second_}) require_right(*operands);
    }
  }

  void launch_as_graph() {
    const cuda::Graph graph = cuda::capture_graph(device_.stream(), [this] { enqueue(first_); });
    // Work that went to another stream ran during the capture, and must not pass for the graph's.
    CUDA_CHECK(cudaDeviceSynchronize());
    for (int launch = 0; launch < graph_launches; ++launch) {
      first_.refill();
      CUDA_CHECK(cudaGraphLaunch(graph.get(), device_.stream()));
      require_right(first_);
    }
  }

  Device& device_;
  const Problem& problem_;
  Plan& plan_;
  Truth truth_;
  Reference reference_;
  Operands first_;
  Operands second_;
};

}  // namespace

Finding try_case(Device& device, const Backend& backend, const Problem& problem,
                 const std::function<void(Check)>& announce) {
  using Verdict = Finding::Verdict;
  Check current = Check::planning;
  const auto begin = [&](Check check) { announce(current = check); };
  try {
    begin(Check::planning);
    require_offered(backend, problem);
    std::unique_ptr<Plan> plan = plan_case(backend, problem);
    Trial(device, problem, *plan).run(begin);
    begin(Check::destruction);
    plan.reset();
    device.synchronize();
    return {Verdict::passed, current};
  } catch (const Unsupported& error) {
    return {current == Check::planning ? Verdict::declined : Verdict::broken, current, error.what()};
  } catch (const OutOfMemory& error) {
    return {current == Check::planning ? Verdict::declined : Verdict::broken, current, error.what()};
  } catch (const std::exception& error) {
    return {Verdict::broken, current, error.what()};
  }
}

}  // namespace cufft_bench
